"""The price of noise: the bits that it takes to name the examples that a theory gets wrong."""

import math

DOUBT_BITS = 16.0  # more for each of the first exceptions: examples are trusted until several disagree
DOUBTED = 4


def exception_bits(exceptions: float, examples: float) -> float:
    """The bits of a list of exceptions. Past half of the examples, a longer list is no cheaper."""
    listed = min(exceptions, examples / 2)
    choices = math.lgamma(examples + 1) - math.lgamma(listed + 1) - math.lgamma(examples - listed + 1)
    return choices / math.log(2) + DOUBT_BITS * min(exceptions, DOUBTED)


def exception_price(exceptions: float, examples: float) -> float:
    """The bits of one more exception: dear at first, and cheaper the commoner they prove, down to one."""
    return max(1.0, exception_bits(exceptions + 1, examples) - exception_bits(exceptions, examples))

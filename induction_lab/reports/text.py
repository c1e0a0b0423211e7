"""Numbers as a reader sees them."""

import math

from mdl_learner.recordings import RATE


def percent(share: float) -> str:
    """Whole per cent, never rounded to all or nothing."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def signed(bits: float) -> str:
    """A difference in bits. It has no value where both sides are infinite."""
    return "" if math.isnan(bits) else f"{bits:+,.1f}".replace("inf", "∞").replace("-", "\N{MINUS SIGN}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def clock(time: float) -> str:
    """Seconds as h:mm:ss."""
    minutes, seconds = divmod(round(abs(time)), 60)
    return f"{'-' * (time <= -1)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def duration(readings: float) -> str:
    seconds = readings / RATE
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"

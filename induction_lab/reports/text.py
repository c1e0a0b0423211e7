"""Names and numbers as a reader sees them."""

import math
import unicodedata

from mdl_learner.recognition.text import printable
from mdl_learner.recordings import RATE


def columns(text: str) -> int:
    """The width in Latin letters: Chinese, Japanese and Korean characters take two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in printable(text))


def shorten(text: str, most: int = 40) -> str:
    """At most about `most` columns. Both ends are kept, since long names often differ only at the end."""
    if len(text) <= most and columns(text) <= most:
        return text
    keep = min(len(text), most) // 2
    while keep > 1 and columns(text[:keep] + text[-keep:]) >= most:
        keep -= 1
    return f"{text[:keep]}…{text[-keep:]}"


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

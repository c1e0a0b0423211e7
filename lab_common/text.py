"""Users' names as they are shown: harmless, and no wider than there is room for."""

import re
import unicodedata

# Control characters, what XML forbids, and what would reverse the text around it.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With control characters spelled out, so that a label cannot break a line or steer a terminal."""
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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

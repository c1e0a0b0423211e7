"""The colours of the pictures."""

from colorsys import hls_to_rgb

INK = "#1c2430"
MUTED = "#5b6675"
RULE = "#cfd6df"
FLOOR = "#f5f7fa"
WHITE = "#ffffff"

# Okabe and Ito's set, which colour-blind readers can tell apart, then two more.
_DISTINCT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31")
_GOLDEN_TURN = 0.381966


def colour(index: int) -> str:
    """A colour for each member of a series, however long."""
    if index < len(_DISTINCT):
        return _DISTINCT[index]
    parts = hls_to_rgb(index * _GOLDEN_TURN % 1, (0.3, 0.42, 0.54)[index % 3], 0.65)
    return "#" + "".join(f"{round(part * 255):02x}" for part in parts)


def tint(full: str, strength: float) -> str:
    """White at strength 0, and the full colour at 1."""
    return "#" + "".join(f"{round(255 + (part - 255) * strength):02x}" for part in bytes.fromhex(full[1:]))

"""Small inputs for reports, and a reader for what they write."""

from html.parser import HTMLParser

import numpy as np

from mdl_learner.recordings import DataSet, Window
from sensor_bridge.simulation.recording import record

BEHAVIOURS = ("chasing", "patrolling", "wall_following")

HOSTILE = (
    "<img src=x onerror=alert(1)>",
    "\"quoted\" 'twice' &amp; </title></style>]]>",
    "$x$ and $\\frac{",
    "_underscore {{ 7 * 7 }}",
    "bell\x07 null\x00 \u202eback\ufffe",
    "追いかける",
    "مطاردة",
    "long" * 60 + "end",
)


def windows_of(room, behaviours=BEHAVIOURS, count=4, readings=300, seed=0, positions=False):
    windows = []
    for number, behaviour in enumerate(behaviours * count):
        (stretch,) = record(room, [(behaviour, readings)], seed=1000 * seed + number)
        track = stretch.positions if positions else None
        place = number * readings, f"row {number}"
        windows.append(Window(stretch.tokens, behaviour, str(number), *place, positions=track))
    return windows


def hostile_data():
    """Each hostile text is both a label and a symbol. The last window has the wrong label."""
    count = len(HOSTILE)
    windows = []
    for number in range(3 * count + 1):
        own = number % count
        symbols = np.array(([own] * 3 + [(own + 1) % count] * 2) * 10, np.int32)
        label = HOSTILE[own if number < 3 * count else 1]
        windows.append(Window(symbols, label, str(number), 50 * number, place=HOSTILE[0]))
    return DataSet(HOSTILE, windows, windows, list(HOSTILE))


class Page(HTMLParser):
    """The tags, attributes, text and table rows of a report."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts, self.rows = [], [], [], []
        self._in_cell = False
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag != "table"

    def handle_data(self, data):
        self.texts.append(data)
        if self._in_cell and self.rows[-1]:
            self.rows[-1][-1] += data.strip()

    def row(self, first):
        return next(row[1:] for row in self.rows if row[0] == first)

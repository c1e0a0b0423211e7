"""When something new begins and ends: live, and in a whole run.

A change between two taught behaviours looks new for a few seconds too. So each second gives only a bounded
amount of evidence, from a glance at the seconds before it, and it takes more than a change can give to raise
the alarm. What is too subtle for a glance raises it later, once long windows have looked new for longer than
they take to slide over a change. The amounts are log distances beyond a behaviour's limit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdl_learner.measures.profiles import SECOND, Tally, spans
from mdl_learner.measures.source import Floats, Ints, String, batches
from mdl_learner.recognition.novelty import SCALES, Novelty
from mdl_learner.recognition.viterbi import cheapest_in

MOMENT, GLANCE, LOOK, LONG = SCALES  # seconds
AGAINST, FOR = 0.25, 0.4  # the most that one second says against a behaviour, and for it
SUSPICION = 0.2  # live, a glance counts against a behaviour from this far within its limit
ALARM = 2.7  # the doubt that rules a behaviour out: eleven seconds against it
HINDSIGHT = 4.0  # the same where the whole run is known, so that waiting costs nothing
# An alarm needs a last moment that is still odd, so the change is not over, and a look that is plainly new.
CONFIRMATIONS = {MOMENT: -0.25, LOOK: 0.4}
AT_ONCE = 144_000  # readings that are judged together, to bound memory: eight hours
LONG_HOP = 5  # seconds between long windows
LONG_LEEWAY = 0.3  # live, or each unusual run of a taught behaviour would be a false alarm
PERSISTENCE = LONG + 10  # seconds for which long windows must look new, as robots take a while to regroup


class Alarm(NamedTuple):
    reason: str  # empty while all is as taught
    since: int  # readings since the unknown stretch probably began, or since the last one probably ended


class Watch:
    """A cumulative sum (CUSUM) of the doubt in each behaviour. The alarm is on while all are ruled out."""

    def __init__(self, novelty: Novelty) -> None:
        self._novelty = novelty
        self.memory = (LONG + novelty.profiler.memory + 1) * SECOND  # readings that it must be shown again
        novelty.prepare(*SCALES)
        self.reset()

    def reset(self) -> None:
        self._readings = 0
        self._doubt: Floats | float = 0.0
        self._trusted = self._ruled_out = 0  # the last seconds at which the least doubt was none, and full
        self._long_known = LONG  # the last second at which a long window looked known
        self._glanced = False  # whether glances raised the alarm
        self._reason, self._began = "", 0

    def steps(self, string: String, count: int) -> list[Alarm]:
        """After each of the last `count` readings of a string, which holds the `memory` before them too."""
        first, self._readings = self._readings, self._readings + count
        seconds = np.arange(max(first // SECOND + 1, GLANCE), self._readings // SECOND + 1)
        evidence: dict[int, Floats] = {}
        if len(seconds):
            origin = max(0, seconds[0] - LONG - self._novelty.profiler.memory)
            tally = Tally(self._novelty.profiler, [string[origin * SECOND - self._readings :]])
            ends, against = (
                (seconds * SECOND).tolist(),
                _evidence(self._novelty, tally, seconds - origin, SUSPICION),
            )
            evidence = dict(zip(ends, against.T, strict=True))
        alarms = []
        for reading in range(first + 1, self._readings + 1):
            if reading in evidence:
                self._weigh(
                    reading // SECOND, evidence[reading], tally, np.array([reading // SECOND - origin])
                )
            alarms.append(Alarm(self._reason, reading - self._began))
        return alarms

    def _weigh(self, second: int, evidence: Floats, tally: Tally, end: Ints) -> None:
        """Take in one second, which ends at `end` in the tally."""

        def beyond(seconds: int, leeway: float) -> bool:
            return second >= seconds and self._novelty.excess(tally, end, seconds).min() > leeway

        self._doubt = np.clip(self._doubt + evidence, 0, ALARM)
        least = self._doubt.min()
        self._trusted = second if least == 0 else self._trusted
        self._ruled_out = second if least == ALARM else self._ruled_out
        looked = second >= LONG and not second % LONG_HOP
        if looked and not beyond(LONG, LONG_LEEWAY):
            self._long_known = second
        if self._glanced:
            if least == 0:
                self._glanced, self._long_known = False, second
                self._change("", self._ruled_out - GLANCE // 2)
        elif least == ALARM and all(map(beyond, CONFIRMATIONS, CONFIRMATIONS.values())):
            self._glanced = True
            if not self._reason:
                began = max(self._trusted - GLANCE // 3, second - LOOK - GLANCE)
                self._change(self._novelty.in_words(tally, end, LOOK), began)
        elif self._reason and self._long_known == second:
            self._change("", second - 2 * LONG // 3)
        elif not self._reason and looked and second - self._long_known > PERSISTENCE:
            self._change(self._novelty.in_words(tally, end, LONG), self._long_known - LONG // 3)

    def _change(self, reason: str, second: int) -> None:
        """A window looks new once about a third of it is, which is what dates a change back."""
        self._reason, self._began = reason, max(self._began, second * SECOND)


def novel_stretches(novelty: Novelty, runs: Sequence[String]) -> list[list[tuple[int, int]]]:
    """For each run, the first reading of each novel stretch, and the one after its last. They may overlap."""
    places = [(run, first) for run, string in enumerate(runs) for first in range(0, len(string), AT_ONCE)]
    parts = [runs[run][first : first + AT_ONCE] for run, first in places]
    found: list[list[tuple[int, int]]] = [[] for _ in runs]
    for batch in batches(parts, AT_ONCE):
        for (run, first), own in zip(places[batch], _novel_in(novelty, parts[batch]), strict=True):
            found[run] += [(first + start, first + end) for start, end in own]
    return found


def _novel_in(novelty: Novelty, runs: Sequence[String]) -> list[list[tuple[int, int]]]:
    tally = Tally(novelty.profiler, runs)
    starts, owners = tally.windows(GLANCE, 1)
    evidence = _by_run(_evidence(novelty, tally, starts + GLANCE), owners, len(runs))
    starts, owners = tally.windows(LONG, LONG_HOP)
    excess = _by_run(novelty.excess(tally, starts + LONG, LONG), owners, len(runs))
    return [
        _by_glances(glances, len(run)) + _by_long_windows(long, len(run))
        for run, glances, long in zip(runs, evidence, excess, strict=True)
    ]


def _by_glances(evidence: Floats, readings: int) -> list[tuple[int, int]]:
    """Viterbi's algorithm, with `unknown` as one more column. A glance speaks of its middle."""
    behaviours, count = evidence.shape
    if not count:
        return []
    costs, naming = np.vstack([evidence, np.zeros(count)]), np.append(np.zeros(behaviours), HINDSIGHT)
    return [
        (start and (start + GLANCE // 2) * SECOND, (end + GLANCE // 2) * SECOND if end < count else readings)
        for start, end, column in cheapest_in(costs, naming, FOR)
        if column == behaviours
    ]


def _by_long_windows(excess: Floats, readings: int) -> list[tuple[int, int]]:
    """Of the first and the last window that look new, only a quarter need be."""
    count, hop, quarter = excess.shape[1], LONG_HOP * SECOND, LONG * SECOND // 4
    return [
        (start and start * hop + 3 * quarter, (end - 1) * hop + quarter if end < count else readings)
        for start, end in spans(excess.min(axis=0) > 0)
        if (end - start) * LONG_HOP > PERSISTENCE or end - start == count
    ]


def _evidence(novelty: Novelty, tally: Tally, ends: Ints, suspicion: float = 0.0) -> Floats:
    """Against each behaviour, shaped (behaviours, seconds)."""
    return np.clip(novelty.excess(tally, ends, GLANCE) + suspicion, -FOR, AGAINST)


def _by_run(table: Floats, owners: Ints, count: int) -> list[Floats]:
    return np.split(table, np.searchsorted(owners, np.arange(1, count)), axis=1)

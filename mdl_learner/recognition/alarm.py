"""When something new begins and ends: live, and in a whole run.

A change between two taught behaviours looks new for a few seconds too. So each second gives only a bounded
amount of evidence, from a glance at the seconds before it, and it takes more than a change can give to raise
the alarm. What is too subtle for a glance raises it later, once a long window has looked new for longer than
it takes to slide over a change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdl_learner.measures.profiles import SECOND, Tally, spans
from mdl_learner.measures.source import Floats, Ints, String
from mdl_learner.recognition.novelty import SCALES, Novelty
from mdl_learner.recognition.viterbi import cheapest_in

GLANCE = SCALES[1]  # seconds
LEEWAY = 0.1  # of log distance beyond a limit, since there are thousands of glances an hour
AGAINST, FOR = 0.27, 0.47  # the most that a second says against a behaviour, and for it
ALARM = 3.0  # the doubt that rules a behaviour out: eleven seconds against it
HINDSIGHT = 1.3  # times as much, where the whole run is known and waiting costs nothing
LONG = SCALES[-1]  # seconds
LONG_HOP = 5  # seconds between long windows
PERSISTENCE = LONG + 10  # seconds for which those must look new, as robots take a while to regroup


class Alarm(NamedTuple):
    reason: str  # empty while all is as taught
    since: int  # readings since the unknown stretch probably began, or since the last one probably ended


class Watch:
    """Page's cumulative sum of the doubt in each behaviour. The alarm is on while all are ruled out."""

    def __init__(self, novelty: Novelty) -> None:
        self._novelty = novelty
        self.memory = (LONG + novelty.profiler.memory + 1) * SECOND  # readings that it must be shown again
        novelty.prepare(GLANCE, LONG)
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
        if not len(seconds):
            return [
                Alarm(self._reason, reading + 1 - self._began) for reading in range(first, self._readings)
            ]
        slow = (seconds >= LONG) & (seconds % LONG_HOP == 0)
        origin = max(0, seconds[0] - (LONG if slow.any() else GLANCE) - self._novelty.profiler.memory)
        tally = Tally(self._novelty.profiler, [string[origin * SECOND - self._readings :]])
        evidence = dict(
            zip(seconds.tolist(), _evidence(self._novelty, tally, seconds - origin).T, strict=True)
        )
        new = dict(
            zip(seconds[slow].tolist(), _looks_new(self._novelty, tally, seconds[slow] - origin), strict=True)
        )
        alarms = []
        for reading in range(first + 1, self._readings + 1):
            second, part = divmod(reading, SECOND)
            if (
                not part
                and second in evidence
                and (scale := self._weigh(second, evidence[second], new.get(second)))
            ):
                self._reason = self._novelty.in_words(tally, np.array([second - origin]), scale)
            alarms.append(Alarm(self._reason, reading - self._began))
        return alarms

    def _weigh(self, second: int, evidence: Floats, long_new: bool | None) -> int:
        """Take in one second. If that raises the alarm, return the length of the window that shows why."""
        self._doubt = np.clip(self._doubt + evidence, 0, ALARM)
        least, quiet = self._doubt.min(), not self._reason
        self._trusted = second if least == 0 else self._trusted
        self._ruled_out = second if least == ALARM else self._ruled_out
        if long_new is not None and not long_new:
            self._long_known = second
        if least == ALARM:
            self._glanced = True
            if quiet:
                self._begin(self._trusted - GLANCE // 3)
            return GLANCE * quiet
        if self._glanced and least == 0:
            self._glanced, self._reason, self._long_known = False, "", second
            self._begin(self._ruled_out - GLANCE // 2)
        elif not (quiet or self._glanced) and self._long_known == second:
            self._reason = ""
            self._begin(second - 2 * LONG // 3)
        elif quiet and long_new and second - self._long_known > PERSISTENCE:
            self._begin(self._long_known - LONG // 3)
            return LONG
        return 0

    def _begin(self, second: int) -> None:
        self._began = max(self._began, second * SECOND)


def novel_stretches(novelty: Novelty, runs: Sequence[String]) -> list[list[tuple[int, int]]]:
    """For each run, the first reading of each unknown stretch, and the one after its last."""
    tally = Tally(novelty.profiler, runs)
    starts, owners = tally.windows(GLANCE, 1)
    evidence = _evidence(novelty, tally, starts + GLANCE)
    costs = np.vstack([evidence, np.zeros(len(starts))])
    naming = np.append(np.zeros(len(evidence)), HINDSIGHT * ALARM)
    long_starts, long_owners = tally.windows(LONG, LONG_HOP)
    long_new = _looks_new(novelty, tally, long_starts + LONG)
    stretches = []
    for index, run in enumerate(runs):
        unknown = np.zeros(tally.lengths[index], bool)
        own = costs[:, slice(*np.searchsorted(owners, [index, index + 1]))]
        for start, end, column in cheapest_in(own, naming, FOR) if own.size else ():
            if column == len(evidence):  # each glance speaks of its middle, or of the run's end beside it
                unknown[
                    start and start + GLANCE // 2 : end + (GLANCE if end == own.shape[1] else GLANCE // 2)
                ] = True
        new = long_new[slice(*np.searchsorted(long_owners, [index, index + 1]))]
        for start, end in spans(new):
            # Of the first and the last such window, about a third is new.
            if (end - start) * LONG_HOP > PERSISTENCE or end - start == len(new):
                last = len(unknown) if end == len(new) else (end - 1) * LONG_HOP + LONG // 4
                unknown[start and start * LONG_HOP + 3 * LONG // 4 : last] = True
        stretches.append(
            [(a * SECOND, b * SECOND if b < len(unknown) else len(run)) for a, b in spans(unknown)]
        )
    return stretches


def _evidence(novelty: Novelty, tally: Tally, ends: Ints) -> Floats:
    """Against each behaviour, shaped (behaviours, seconds)."""
    return np.clip(novelty.excess(tally, ends, GLANCE) - LEEWAY, -FOR, AGAINST)


def _looks_new(novelty: Novelty, tally: Tally, ends: Ints) -> NDArray[np.bool_]:
    return novelty.excess(tally, ends, LONG).min(axis=0) > 0

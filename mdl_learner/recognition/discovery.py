"""Finding behaviours that nobody labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from lab_common.errors import InputError
from mdl_learner.measures.profiles import SECOND, Tally, contrast, slide
from mdl_learner.measures.source import Floats, String
from mdl_learner.recognition.alphabet import is_track, string_of
from mdl_learner.recognition.clustering import Cut, cluster
from mdl_learner.recognition.model import Model, learn
from mdl_learner.recognition.novelty import profiler_for
from mdl_learner.recognition.training import excerpt
from mdl_learner.recordings import Alphabet, Window, behaviour_key
from mdl_learner.recordings.options import Progress, no_progress

EXCERPTS = 3  # of each group
EXCERPT_SECONDS = 30
SHORTEST_NEW = 100  # readings; a shorter unknown stretch is as likely to be a change of behaviour
EDGE = 20  # readings by which an unknown stretch may overshoot
RARE, RARE_SHARE = 600, 0.05  # less than both, in readings and as a share, is what false alarms add up to


class Stretch(NamedTuple):
    """Part of one of the runs that were searched, counted from that run's first reading."""

    run: int
    start: int
    end: int  # exclusive

    def of(self, runs: Sequence[Window], label: str | None = None, with_positions: bool = True) -> Window:
        """As a window. It counts as a recording of its own, like any stretch under one label."""
        run = runs[self.run]
        return replace(
            excerpt(run, self.start, self.end, with_positions),
            label=label,
            recording=f"{run.recording}: run {self.run} from {self.start}",
            start=run.start + self.start,
            time=run.time_at(self.start),
            times=None if run.times is None else run.times[self.start : self.end],
        )


@dataclass(frozen=True)
class Group:
    """Stretches that show one behaviour."""

    name: str
    sentence: str  # what sets it apart
    stretches: tuple[Stretch, ...]
    excerpts: tuple[Stretch, ...]  # the most typical, from different stretches where there are enough

    @property
    def readings(self) -> int:
        return sum(end - start for _, start, end in self.stretches)


class Discovery(NamedTuple):
    model: Model
    groups: list[Group]  # the model's new behaviours


def discover(
    runs: Sequence[Window],
    alphabet: Alphabet,
    beside: Model | None = None,
    progress: Progress | None = None,
    input: str | None = None,
) -> Discovery:
    """A model of the behaviours in unbroken runs, whose labels are ignored. It keeps those of `beside`.

    The `input` is as for `learn`.
    """
    report = progress or no_progress
    if input == "motion" and not all(map(is_track, runs)):
        raise InputError("discovering from motion needs positions throughout")
    input = input or ("tokens" if beside and not beside.motion else None)
    searched = [replace(run, positions=None) for run in runs] if input == "tokens" else runs
    groups = find_groups(searched, alphabet, beside, lambda done, total: report(done / total, 2))
    if beside and not groups:
        return Discovery(replace(beside, notes=()), [])
    if not groups:
        raise InputError("too few unbroken readings to find any behaviour in")
    windows = [stretch.of(runs, group.name) for group in groups for stretch in group.stretches]
    model = learn(
        windows, alphabet, None, beside, lambda done, total: report(1 + done / total, 2), input=input
    )
    return Discovery(replace(model, notes=(), doubted={}), groups)  # its doubts are about no user's labels


def find_groups(
    runs: Sequence[Window], alphabet: Alphabet, beside: Model | None = None, progress: Progress | None = None
) -> list[Group]:
    """The behaviours in the runs, the commonest first; with `beside`, only those that it does not explain."""
    if not runs:
        return []
    motion = all(map(is_track, runs))
    if beside:
        beside.check_alphabet(alphabet, "discovering beside a model")
        beside = beside.reading(motion)
        motion = beside.motion
    strings = [string_of(run, alphabet, motion) for run in runs]
    parts = [Stretch(index, 0, len(string)) for index, string in enumerate(strings)]
    if beside and not (parts := _unexplained(beside, strings)):
        return []
    pieces = [strings[run][start:end] for run, start, end in parts]
    tally = Tally(beside.novelty.profiler if beside and motion else profiler_for(alphabet, pieces), pieces)
    clusters = _by_cluster(cluster(tally, progress or no_progress))
    if beside:
        least = min(RARE, RARE_SHARE * sum(map(len, strings))) / SECOND
        clusters = [cuts for cuts in clusters if sum(cut.end - cut.start for cut in cuts) >= least]
    samples = [_Sample(tally, cuts) for cuts in clusters]
    taken = set(map(behaviour_key, (*beside.learned, *beside.concepts))) if beside else set()
    names = (name for number in count(1) if (name := f"behaviour_{number}") not in taken)
    groups = []
    for name, cuts, sample in zip(names, clusters, samples, strict=False):
        excerpts = tuple(_placed(cut, parts) for cut in sample.typical())
        if beside:
            sentence = beside.why_unknown(excerpts[0].of(runs))
        else:
            sentence = sample.against([other for other in samples if other is not sample])
        groups.append(Group(name, sentence, tuple(_placed(cut, parts) for cut in cuts), excerpts))
    return groups


def _unexplained(model: Model, strings: Sequence[String]) -> list[Stretch]:
    """Less their edges, where what was taught may still go on."""
    return [
        Stretch(run, start and start + EDGE, end - EDGE * (end < len(strings[run])))
        for run, novel in enumerate(model.unknown_stretches(strings))
        for start, end in novel
        if end - start >= min(SHORTEST_NEW, len(strings[run]))
    ]


def _by_cluster(cuts: Sequence[Cut]) -> list[list[Cut]]:
    clusters: dict[int, list[Cut]] = {}
    for cut in cuts:
        clusters.setdefault(cut.cluster, []).append(cut)
    return sorted(clusters.values(), key=lambda own: sum(cut.start - cut.end for cut in own))


def _placed(cut: Cut, parts: Sequence[Stretch]) -> Stretch:
    """In readings of its run. A cut that reaches the last whole second takes the odd readings too."""
    run, first, last = parts[cut.string]
    end = first + cut.end * SECOND
    return Stretch(run, first + cut.start * SECOND, last if last - end < SECOND else end)


class _Sample:
    """A cluster's windows, as long as an excerpt where its stretches allow, and their profiles."""

    def __init__(self, tally: Tally, cuts: Sequence[Cut]) -> None:
        self._cuts = cuts
        strings, firsts, lasts, _ = np.array(cuts).T
        self._seconds = min(EXCERPT_SECONDS, int(np.sort(lasts - firsts)[-EXCERPTS:].min()))
        self._starts, self._owners = slide(firsts, lasts - firsts, self._seconds, max(1, self._seconds // 6))
        traits = [trait for trait in tally.profiler.within(self._seconds) if trait.defining]
        starts = tally.starts[strings][self._owners] + self._starts
        profiles = tally.profiles(starts, starts + self._seconds, traits) / [t.resolution for t in traits]
        middle = np.median(profiles, axis=0)
        self._oddness: Floats = np.square(profiles - middle).sum(axis=1)
        self._middle = dict(zip(traits, middle.tolist(), strict=True))

    def typical(self) -> list[Cut]:
        """The best window of each of the best stretches; then, if those are too few, others of the same."""
        order = np.argsort(self._oddness, kind="stable")
        bests = order[np.sort(np.unique(self._owners[order], return_index=True)[1])]
        chosen: list[Cut] = []
        for index in (*bests, *order):
            cut, start = self._cuts[self._owners[index]], int(self._starts[index])
            if all(c.string != cut.string or abs(c.start - start) >= self._seconds for c in chosen):
                chosen.append(cut._replace(start=start, end=start + self._seconds))
            if len(chosen) == EXCERPTS:
                break
        return chosen

    def against(self, others: Sequence["_Sample"]) -> str:
        """The traits in which it lies furthest from most of the others."""
        if not others:
            return "the only behaviour in these readings"
        traits = [trait for trait in self._middle if all(trait in other._middle for other in others)]
        apart = np.array([[self._middle[t] - other._middle[t] for t in traits] for other in others])
        rest = "most of the others" if len(others) > 1 else "the other"
        return f"{contrast(traits, np.median(apart, axis=0))} than {rest}"

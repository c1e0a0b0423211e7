"""Groups of recent readings that look like one behaviour and have no name, on offer for naming.

Stretches that were answered `unknown` are grouped unasked. Discovery, which is asked for, searches all the
recent readings that have no label.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lab_common.errors import InputError, describe
from lab_common.room import Room
from mdl_learner.live.job import Job
from mdl_learner.live.recent import Span
from mdl_learner.live.recorder import Recorder
from mdl_learner.live.timeline import LiveTimeline
from mdl_learner.live.trainer import Trainer
from mdl_learner.recognition import Group, Model, Stretch, find_groups, segment_runs
from mdl_learner.recordings import RATE, UNKNOWN, Window

SHORTEST = 25  # readings in a stretch that is worth offering: five seconds
REGROUP = 1.5  # the factor by which an unknown stretch that goes on grows before it is grouped again


class Suggestion(NamedTuple):
    sentence: str
    spans: list[Span]
    excerpts: list[Span]

    @property
    def id(self) -> int:
        """It lasts while later stretches join the group."""
        return min(self.spans)[0]


class Suggestions:
    def __init__(self, recorder: Recorder, timeline: LiveTimeline, trainer: Trainer) -> None:
        self.message = ""  # how the last discovery went
        self._recorder, self._timeline, self._trainer = recorder, timeline, trainer
        self._recent = recorder.recent
        self._unknown: list[Suggestion] = []
        self._discovered: list[Suggestion] = []
        self._dismissed: list[Span] = []
        self._job: Job[list[Suggestion]] | None = None
        self._discovering = False
        self._model, self._model_from = trainer.model, 0  # the first reading that it answered
        self._looked_at: object = None
        self._grouped: object = ()

    def discover(self) -> None:
        runs = self._runs([(self._recent.start, self._recent.end)])
        if not runs:
            raise InputError("there are no recent readings without a label")
        self.close()
        model_file = self._trainer.path if self._trainer.model else None
        self._job = Job(partial(_discover, self._windows(runs), self._recorder.store.room, model_file), list)
        self._discovering, self.message = True, "looking for behaviours"

    def group(self, number: int) -> Suggestion:
        for suggestion in (*self._unknown, *self._discovered):
            if suggestion.id == number:
                return suggestion
        raise InputError("that group is no longer on offer")

    def dismiss(self, number: int) -> None:
        self._dismissed = [span for span in self._dismissed if span[1] > self._recent.start]
        self._dismissed += self.group(number).spans

    def poll(self) -> None:
        if self._trainer.model is not self._model:
            self._model, self._model_from, self.message = self._trainer.model, self._recent.end, ""
        if self._job and self._job.done():
            self._collect(self._job)
        now = self._recent.end // SHORTEST, self._recorder.store.revision
        if not (self._job or self._trainer.learning) and now != self._looked_at:
            self._looked_at = now
            self._group_unknown()

    def close(self) -> None:
        if self._job:
            self._job.cancel()
        self._job, self._discovering = None, False

    def summary(self) -> dict[str, Any]:
        groups = []
        for kind, suggestions in ((UNKNOWN, self._unknown), ("discovered", self._discovered)):
            for suggestion in suggestions:
                if spans := self._runs(suggestion.spans, self._dismissed):
                    seconds = sum(end - start for start, end in spans) / RATE
                    entry = suggestion._replace(spans=spans)._asdict()
                    groups.append({"id": suggestion.id, "kind": kind, "seconds": seconds, **entry})
        return {"groups": groups, "discovering": self._discovering, "message": self.message}

    def _group_unknown(self) -> None:
        unknown = [(start, end) for start, end, behaviour in self._timeline.spans() if behaviour == UNKNOWN]
        offered = [span for suggestion in self._discovered for span in suggestion.spans]
        runs = self._runs(unknown, [*self._dismissed, *offered]) if self._model else []
        sizes = [
            int(math.log(end - start, REGROUP)) if end == self._recent.end else end
            for start, end in runs
            if start > self._recent.start  # one that is slipping out of the recent readings is no news
        ]
        if not runs:
            self._unknown = []
        elif (sizes, self._model_from) != self._grouped:
            older = [run for run in runs if run[0] < self._model_from]
            call = partial(
                _group, self._windows(older), self._windows(runs[len(older) :]), self._trainer.path
            )
            self._job = Job(call, list)
            self._grouped = sizes, self._model_from

    def _runs(self, spans: Sequence[Span], without: Sequence[Span] = ()) -> list[Span]:
        """Where positions arrive, the odd reading that had none is left out."""
        recent, taken = self._recent, [*without, *(span for span, _ in self._recorder.labelled())]
        runs = (run for span in spans for run in recent.runs(span, taken, with_positions=recent.placed))
        return [(start, end) for start, end in runs if end - start >= SHORTEST]

    def _windows(self, spans: Sequence[Span]) -> list[Window]:
        parts = ((span[0], *self._recent.part(*span)) for span in spans)
        placed = self._recent.placed
        return [Window(tokens, start=start, positions=at if placed else None) for start, tokens, at in parts]

    def _collect(self, job: Job[list[Suggestion]]) -> None:
        discovered, self._job, self._discovering = self._discovering, None, False
        try:
            found = job.result()
        except (InputError, OSError) as error:
            self.message = f"no groups were found: {describe(error)}"
            return
        if discovered:
            self._discovered, self._unknown, self._dismissed, self._grouped = found, [], [], ()
            self.message = "" if found else "nothing new was found"
        else:
            self._unknown, self.message = found, ""


def _discover(runs: list[Window], room: Room, model_file: Path | None) -> list[Suggestion]:
    model = Model.load(model_file) if model_file else None
    return _suggest(runs, find_groups(runs, model.alphabet if model else room, beside=model))


def _group(older: list[Window], newer: list[Window], model_file: Path) -> list[Suggestion]:
    """Group unknown runs. The `older` were unknown to an earlier model, so this one may explain them."""
    model = Model.load(model_file)
    runs = [
        Stretch(index, found.start - run.start, found.end - run.start).of(older)
        for index, run in enumerate(older)
        for found in segment_runs(model, [run])
        if found.behaviour == UNKNOWN and found.end - found.start >= SHORTEST
    ] + newer
    groups = find_groups(runs, model.alphabet)
    why = [model.why_unknown(group.excerpts[0].of(runs)) or group.sentence for group in groups]
    return _suggest(runs, [replace(group, sentence=text) for group, text in zip(groups, why, strict=True)])


def _suggest(runs: list[Window], groups: list[Group]) -> list[Suggestion]:
    def spans(stretches: Sequence[Stretch]) -> list[Span]:
        return [(runs[run].start + start, runs[run].start + end) for run, start, end in stretches]

    return [Suggestion(group.sentence, spans(group.stretches), spans(group.excerpts)) for group in groups]

"""The code that weighted machines define: the bits of each reading under each concept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdl_learner.weighted.haunts import Haunts
from mdl_learner.weighted.history import HORIZON, Floats, History, Ints, distinct
from mdl_learner.weighted.questions import Asked, Machine, Question, Scheme

MAX_ODDS = 14  # bits: the price of an answer that was never seen is finite
MAX_BITS = 120  # for a whole reading, to stay within float32
MAX_WHOLE = 100_000  # numbers in a panel that is worked out in advance
CHUNK = 32_768  # readings coded at once, few enough to stay in the processor's cache
LN2 = np.float32(np.log(2))

_Entry = tuple[int | slice, Ints, Floats | int]  # which concepts, in which states, by how much


class Weights(NamedTuple):
    """The states that one machine keeps apart, and by how many bits each raises the odds of a yes."""

    question: Question
    machine: Machine
    states: Ints
    bits: Floats


def answer_bits(odds: Floats, answers: np.ndarray) -> Floats:
    """The cost of each answer, given log2 of the odds of a yes. It overwrites `odds`."""
    odds.clip(-MAX_ODDS, MAX_ODDS, out=odds)
    odds *= np.where(answers, -LN2, LN2)  # NumPy's exp and log are faster than exp2 and log2
    np.exp(odds, out=odds)
    odds += 1
    np.log(odds, out=odds)
    odds *= 1 / LN2
    return odds


class WeightedCoder:
    """Codes with several concepts at once. Each is a product of machines, so its weights add up."""

    memory = HORIZON

    def __init__(
        self,
        scheme: Scheme,
        shared: Sequence[Weights],
        own: Sequence[Sequence[Weights]],
        haunts: Sequence[Haunts],
    ) -> None:
        self._scheme, self._count = scheme, len(own)
        self._escape = np.array([[escape] for _, escape in haunts], np.float32)
        self._visited = _Table(self._count, [(concept, h.symbols, 1) for concept, h in enumerate(haunts)])
        users: dict[tuple[Question, Machine], list[_Entry]] = defaultdict(list)
        for question, machine, states, bits in shared:
            users[question, machine].append((slice(None), states, bits))
        for concept, product in enumerate(own):
            for question, machine, states, bits in product:
                users[question, machine].append((concept, states, bits))
        self._panels: dict[Question, list[_Panel]] = defaultdict(list)
        for question in scheme.questions:
            for panel in range(len(question.panels)):
                machines = [m for m in question.machines(panel) if (question, m) in users]
                if machines:
                    tables = {
                        machine: _Table(self._count, users.pop((question, machine))) for machine in machines
                    }
                    self._panels[question].append(_Panel(question, tables, self._count))

    def strings(self, strings: Sequence[Ints]) -> Floats:
        bits = [sum(block.sum(0, float) for block in blocks) for blocks in self.streams(strings)]
        return np.array(bits).reshape(len(strings), self._count)

    def streams(self, strings: Sequence[Ints]) -> Iterator[Iterable[Floats]]:
        for batch in _batches(strings):
            if len(strings[batch.start]) > CHUNK:
                yield self.readings(strings[batch.start])
            else:
                history = History(strings[batch])
                bits = self._code(history, 0).T
                yield from ([bits[a:b]] for a, b in pairwise([*history.starts.tolist(), len(bits)]))

    def readings(self, string: Ints, first: int = 0) -> Iterator[Floats]:
        for start in range(first, len(string), CHUNK):
            known = min(start, HORIZON)
            yield self._code(History([string[start - known : start + CHUNK]]), known).T

    def _code(self, history: History, first: int) -> Floats:
        """Bits shaped (concepts, readings from `first` on)."""
        count = len(history.run) - first
        bits = np.zeros((self._count, count), np.float32)
        for asked in self._scheme.ask(history, np.arange(first, first + count)):
            if len(asked.answer):
                odds = np.zeros((len(asked.answer), self._count), np.float32)
                for panel in self._panels[asked.question]:
                    odds += panel.odds(asked)
                costs = answer_bits(odds.T.copy(), asked.answer)
                if asked.kept is None:  # the readings repeat along all axes but the last
                    costs = costs.reshape(self._count, -1, asked.shape[-1]).sum(axis=1)
                bits += totals(costs, asked.reading[: costs.shape[1]] - first, count)
        return self._escaped(bits, history, first)

    def _escaped(self, bits: Floats, history: History, first: int) -> Floats:
        """The costs once the uniform code is mixed in, after symbols that a concept never visited."""
        bits.clip(0, MAX_BITS, out=bits)
        before = history.run[np.arange(first - 1, len(history.run) - 1)]
        by_run = self._escape * (self._visited.rows(history.symbols).T == 0)
        strange = np.flatnonzero(by_run.any(axis=0)[before] & ~history.opening[first:])
        escape, uniform = by_run[:, before[strange]], np.float32(1 / self._scheme.symbol_count)
        bits[:, strange] = -np.log2((1 - escape) * np.exp2(-bits[:, strange]) + escape * uniform)
        return bits


def totals(bits: Floats, groups: Ints, count: int) -> Floats:
    """Bits shaped (concepts, rows), summed over the rows of each group."""
    return np.array([np.bincount(groups, row, count) for row in bits])


class _Table:
    """A number for each concept in each of a few states. In all other states it is 0."""

    def __init__(self, concepts: int, entries: Sequence[_Entry]) -> None:
        listed = np.sort(np.concatenate([states for _, states, _ in entries]).astype(np.int64))
        self._states = listed[np.diff(listed, prepend=-1) != 0]
        numbers = np.zeros((concepts, len(self._states) + 1), np.float32)
        for concept, states, amounts in entries:
            numbers[concept, np.searchsorted(self._states, states)] += amounts
        self._ended, self._numbers = np.append(self._states, -1), numbers.T.copy()

    def rows(self, states: Ints) -> Floats:
        """Shaped (states, concepts)."""
        row = self._states.searchsorted(states)
        return self._numbers.take(np.where(self._ended[row] == states, row, -1), axis=0)


class _Panel:
    """The product of some machines: worked out whole if it is small, or else for the states that occur."""

    def __init__(self, question: Question, tables: dict[Machine, _Table], concepts: int) -> None:
        self._question, self._tables = question, tables
        self._finest = question.finest(tables)
        self._size = question.size(self._finest)
        self._whole = self._odds_in(np.arange(self._size)) if self._size * concepts <= MAX_WHOLE else None

    def odds(self, asked: Asked) -> Floats:
        """Shaped (rows, concepts)."""
        states = asked.states(self._finest)
        if self._whole is not None:
            return self._whole.take(states, axis=0)
        occurring, index = distinct(states, self._size)
        return self._odds_in(occurring).take(index, axis=0)

    def _odds_in(self, states: Ints) -> Floats:
        values = self._question.values(self._finest, states).__getitem__
        odds: Floats = np.zeros((len(states), 1), np.float32)
        for machine, table in self._tables.items():
            odds = odds + table.rows(self._question.state(machine, values))
        return odds


def _batches(strings: Iterable[Ints]) -> Iterator[slice]:
    """Neighbouring strings with up to CHUNK readings in all. A longer string is a batch by itself."""
    start = end = size = 0
    for string in strings:
        if size and size + len(string) > CHUNK:
            yield slice(start, end)
            start, size = end, 0
        end, size = end + 1, size + len(string)
    if size:
        yield slice(start, end)

"""The code that weighted machines define: the bits of each reading under each concept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mdl_learner.weighted.history import HORIZON, Floats, History, Ints, distinct
from mdl_learner.weighted.questions import Asked, Machine, Question, Scheme

MAX_ODDS = 14  # bits: the price of an answer that was never seen is finite
CHUNK = 32_768  # readings coded at once, few enough to stay in the processor's cache


class Weights(NamedTuple):
    """The states that one machine keeps apart, and by how many bits each raises the odds of a yes."""

    question: Question
    machine: Machine
    states: Ints
    bits: Floats


def answer_bits(odds: Floats, answers: np.ndarray) -> Floats:
    """The cost of each answer, given log2 of the odds of a yes. It overwrites `odds`."""
    odds *= 1 - 2 * answers.astype(np.float32)
    np.exp2(odds.clip(-MAX_ODDS, MAX_ODDS, out=odds), out=odds)
    odds += 1
    return np.log2(odds, out=odds)


class WeightedCoder:
    """Codes with several concepts at once. Each is a product of machines, so its weights add up."""

    memory = HORIZON

    def __init__(self, scheme: Scheme, shared: Sequence[Weights], own: Sequence[Sequence[Weights]]) -> None:
        self._scheme, self._count = scheme, len(own)
        users: dict[tuple[Question, Machine], list[tuple[int | slice, Weights]]] = defaultdict(list)
        for concepts, product in ((slice(None), shared), *enumerate(own)):
            for weights in product:
                users[weights.question, weights.machine].append((concepts, weights))
        self._panels: dict[Question, list[_Panel]] = defaultdict(list)
        for question in scheme.questions:
            for panel in range(len(question.panels)):
                machines = [m for m in question.machines(panel) if (question, m) in users]
                if machines:
                    tables = {machine: self._table(users.pop((question, machine))) for machine in machines}
                    self._panels[question].append(_Panel(question, tables))

    def strings(self, strings: Sequence[Ints]) -> Floats:
        bits = np.zeros((len(strings), self._count))
        for batch in _batches(strings):
            if len(strings[batch.start]) > CHUNK:
                bits[batch] = sum(part.sum(0, float) for part in self.readings(strings[batch.start]))
            else:
                history = History(strings[batch])
                bits[batch] = np.add.reduceat(self._code(history, 0), history.starts, axis=1, dtype=float).T
        return bits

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
                bits += totals(answer_bits(odds.T.copy(), asked.answer), asked.reading - first, count)
        return bits

    def _table(self, users: Sequence[tuple[int | slice, Weights]]) -> tuple[Ints, Floats]:
        """One machine's states in order, and their weights in every concept. A last row is for the rest."""
        states = np.unique(np.concatenate([weights.states for _, weights in users]), return_index=True)[0]
        table = np.zeros((self._count, len(states) + 1), np.float32)
        for concepts, weights in users:
            table[concepts, np.searchsorted(states, weights.states)] += weights.bits
        return np.append(states, -1), table.T.copy()


def totals(bits: Floats, groups: Ints, count: int) -> Floats:
    """Bits shaped (concepts, rows), summed over the rows of each group."""
    return np.array([np.bincount(groups, row, count) for row in bits])


class _Panel:
    def __init__(self, question: Question, tables: dict[Machine, tuple[Ints, Floats]]) -> None:
        self._question, self._tables = question, tables
        self._finest = question.finest(tables)

    def odds(self, asked: Asked) -> Floats:
        """Shaped (rows, concepts). Far fewer states occur than rows, so each is looked up once."""
        occurring, index = distinct(asked.states(self._finest), self._question.size(self._finest))
        values = self._question.values(self._finest, occurring)
        odds = np.zeros((len(occurring), 1), np.float32)
        for machine, (states, table) in self._tables.items():
            wanted = self._question.state(machine, values.__getitem__)
            row = states[:-1].searchsorted(wanted)
            odds = odds + table.take(np.where(states[row] == wanted, row, -1), axis=0)
        return odds.take(index, axis=0)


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

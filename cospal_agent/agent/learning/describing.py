"""The truth of many calls for many actions in many states, with one look-up for each predicate."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np

from cospal_agent.agent.learning.literals import BEYOND, IS_A, MEETS
from cospal_agent.agent.matching import State
from cospal_agent.ilp.bias import EQUALS
from cospal_agent.ilp.clauses import Call, Constant, Variable
from cospal_agent.ilp.facts import Index

_Pattern = tuple[str, int, tuple[int, ...]]  # a predicate, its arity and its bound places
UNDEFINED = 0  # the code of a variable whose call failed
ABSENT = 1  # the code of a constant that the states do not have


class StateBatch:
    """States with their things coded as numbers. Facts that vary gain the state as a column."""

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states
        self._rows: dict[str, np.ndarray] = {}
        self._varying: set[str] = set()
        self._indexes: dict[_Pattern, Index] = {}
        self._sets: dict[tuple[_Pattern, int], np.ndarray] = {}
        things: dict[Hashable, None] = {}
        for objects in {id(state.objects): state.objects for state in states}.values():
            for of_type in objects.values():
                things.update(of_type)
        facts = dict.fromkeys(chain.from_iterable(state.facts for state in states))
        things.update(dict.fromkeys(chain.from_iterable(args for _, args in facts)))
        self.things = [None, None, *things]
        self.words = -(-len(self.things) // 64)  # in a set of things
        self._codes = {thing: code for code, thing in enumerate(things, 2)}

    def code(self, things: Iterable[Hashable]) -> np.ndarray:
        return np.array([self._codes.get(thing, ABSENT) for thing in things], np.intp)

    def bind(self, arguments: Sequence[tuple], states: Sequence[int] | int = 0) -> np.ndarray:
        """A column for each action: the number of its state, and then its arguments."""
        codes = self.code(chain.from_iterable(arguments)).reshape(len(arguments), -1).T
        return np.vstack([np.broadcast_to(states, len(arguments)), codes])

    def find(self, pattern: _Pattern, inputs: np.ndarray, state: np.ndarray) -> tuple[Index, np.ndarray]:
        """The first fact that answers each binding, or 0. `inputs` has an entry for each bound place."""
        index = self._index(pattern)
        found = index.first([*inputs, state] if pattern[0] in self._varying else list(inputs))
        return index, found

    def sets(self, pattern: _Pattern, place: int) -> np.ndarray:
        """For the first fact of each binding, all the things that answer at `place`, as words of 64 bits."""
        if (pattern, place) not in self._sets:
            index = self._index(pattern)
            facts = index.columns[:, 1:]
            _, firsts = self.find(pattern, facts[list(pattern[2])], facts[-1])
            self._sets[pattern, place] = sets = np.zeros((facts.shape[1] + 1, self.words), np.uint64)
            word, bit = np.divmod(facts[place], 64)
            np.bitwise_or.at(sets, (firsts, word), np.uint64(1) << bit.astype(np.uint64))
        return self._sets[pattern, place]

    def _index(self, pattern: _Pattern) -> Index:
        if pattern not in self._indexes:
            name, arity, bound = pattern
            if name not in self._rows:
                self._rows[name] = self._coded(name, arity)
            places = (*bound, arity) if name in self._varying else bound
            codes = max(len(self.things), len(self.states))
            self._indexes[pattern] = Index((name, arity), self._rows[name], places, codes)
        return self._indexes[pattern]

    def _coded(self, name: str, arity: int) -> np.ndarray:
        if name.startswith(IS_A):
            tables = [[(thing,) for thing in state.objects[name.removeprefix(IS_A)]] for state in self.states]
        else:
            tables = [state.tables.get(name, []) for state in self.states]
        if any(table != tables[0] for table in tables[1:]):
            self._varying.add(name)
        else:
            del tables[1:]
        sizes = list(map(len, tables))
        values = map(self._codes.__getitem__, chain.from_iterable(chain.from_iterable(tables)))
        rows = np.fromiter(values, np.intp, sum(sizes) * arity).reshape(sum(sizes), arity)
        return np.column_stack([rows, np.repeat(np.arange(len(tables)), sizes)])


class Describer:
    """Calls and variables, compiled into look-ups on whole arrays. Each term has a row, its slot."""

    def __init__(self, calls: Sequence[Call], variables: Sequence[Variable] = ()) -> None:
        self._slots: dict[Variable | Constant, int] = {}
        self._depths: list[int] = []
        self._set_slots: dict[Variable, int] = {}
        steps: dict[tuple[int, _Pattern, int], list[list[int]]] = {}
        sets: dict[tuple[_Pattern, int], list[list[int]]] = {}
        tests: dict[_Pattern, list[list[int]]] = {}
        self._found = steps, sets
        for row, call in enumerate(calls):
            tests.setdefault(_pattern(call), []).append([row, *self._arguments(call)])
        self._wanted = [self._slot(variable) for variable in variables]
        self._steps = [(*key[1:], np.array(steps[key]).T) for key in sorted(steps)]
        self._sets = [(*key, np.array(group).T) for key, group in sets.items()]
        self._tests = [(pattern, np.array(group).T) for pattern, group in tests.items()]
        self._size = len(calls)
        self._constants = {s: term.value for term, s in self._slots.items() if isinstance(term, Constant)}
        self._given = {s: t.place for t, s in self._slots.items() if isinstance(t, Variable) and not t.call}

    def values(self, batch: StateBatch, bindings: np.ndarray) -> np.ndarray:
        """A row for each of the variables, and a column for each binding."""
        return self._values(batch, bindings)[self._wanted]

    def describe(self, batch: StateBatch, bindings: np.ndarray) -> np.ndarray:
        """A row for each call, and a column for each binding."""
        values, state = self._values(batch, bindings), bindings[0]
        truth = np.empty((self._size, len(state)), bool)
        sets = np.empty((len(self._set_slots), len(state), batch.words), np.uint64)
        for pattern, place, slots in self._sets:
            sets[slots[0]] = batch.sets(pattern, place)[batch.find(pattern, values[slots[1:]], state)[1]]
        for pattern, slots in self._tests:
            if pattern[0] in (MEETS, BEYOND):
                first, second = sets[slots[1:]]
                truth[slots[0]] = (first & (second if pattern[0] == MEETS else ~second)).any(axis=2)
            elif pattern[0] == EQUALS:
                first, second = values[slots[1:]]
                truth[slots[0]] = (first == second) & (first != UNDEFINED)
            else:
                truth[slots[0]] = batch.find(pattern, values[slots[1:]], state)[1] != 0
        return truth

    def literals(self, batch: StateBatch, bindings: np.ndarray) -> np.ndarray:
        """The calls, and below them their negations, as a `Language` orders its rows."""
        truth = self.describe(batch, bindings)
        return np.vstack([truth, ~truth])

    def _values(self, batch: StateBatch, bindings: np.ndarray) -> np.ndarray:
        values = np.empty((len(self._slots), bindings.shape[1]), np.intp)
        values[list(self._constants)] = batch.code(self._constants.values())[:, None]
        values[list(self._given)] = bindings[1:][list(self._given.values())]
        for pattern, place, slots in self._steps:
            index, found = batch.find(pattern, values[slots[1:]], bindings[0])
            values[slots[0]] = index.columns[place].take(found)
        return values

    def _arguments(self, call: Call) -> list[int]:
        return [self._slot(arg) for arg in call.args if arg is not None]

    def _slot(self, term: Variable | Constant) -> int:
        if (slot := self._slots.get(term)) is not None:
            return slot
        steps, sets = self._found
        depth = 0
        if isinstance(term, Variable) and term.call:
            inputs = self._arguments(term.call)
            if term.call.choice:
                if term not in self._set_slots:
                    self._set_slots[term] = slot = len(self._set_slots)
                    sets.setdefault((_pattern(term.call), term.place), []).append([slot, *inputs])
                return self._set_slots[term]
            depth = 1 + max((self._depths[slot] for slot in inputs), default=0)
            steps.setdefault((depth, _pattern(term.call), term.place), []).append([len(self._slots), *inputs])
        self._slots[term] = len(self._slots)
        self._depths.append(depth)
        return self._slots[term]


def _pattern(call: Call) -> _Pattern:
    return call.name, len(call.args), call.bound

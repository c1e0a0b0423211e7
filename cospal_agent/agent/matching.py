"""Finding the values for which a formula holds, by joins that take all partial answers at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import NamedTuple, assert_never

from cospal_agent.agent.schemas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Schema,
    conjuncts,
    constants,
    free_variables,
)
from lab_common.errors import InputError

MAX_ROWS = 3_000_000  # partial answers at one time, which take about half a gigabyte

Fact = tuple[str, tuple]
Row = tuple  # a value for each column. A column is a constant, or a variable that is bound
Columns = list[Hashable]


class TooManyAnswers(InputError):
    pass


class Lookup(NamedTuple):
    """How an atom is looked up."""

    predicate: str
    known: tuple[int, ...]  # the places whose values are given
    wanted: tuple[tuple[int, str | None], ...]  # the place and type of each value that is asked for
    same: tuple[tuple[int, int], ...]  # pairs of places that hold one variable


class State:
    """Objects and facts, indexed on demand. States of one game may share their `lasting` facts."""

    max_rows = MAX_ROWS

    def __init__(
        self, objects: Mapping[str, Iterable[Hashable]], facts: Iterable[Fact], lasting: "State | None" = None
    ) -> None:
        self.objects: Mapping[str, Mapping[Hashable, None]] = (
            lasting.objects if lasting else {type_: dict.fromkeys(them) for type_, them in objects.items()}
        )
        self.facts = dict.fromkeys(facts)  # a set with an order, so that every run gives the same answers
        self.lasting = lasting
        self._indexes: dict[Lookup, dict[Row, list[Row]]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and (self.facts, self.objects) == (other.facts, other.objects)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.facts))

    def changed(self, added: Iterable[Fact], deleted: Iterable[Fact]) -> "State":
        state = State(self.objects, self.facts, self.lasting)
        for fact in deleted:
            state.facts.pop(fact, None)
        state.facts.update(dict.fromkeys(added))
        return state

    def index(self, pattern: Lookup) -> dict[Row, list[Row]]:
        """The wanted values, by the known ones."""
        if self.lasting and pattern.predicate in self.lasting.tables:
            return self.lasting.index(pattern)
        if pattern not in self._indexes:
            rows = self.tables.get(pattern.predicate, [])
            for place, type_ in pattern.wanted:
                if type_ is not None:
                    things = self.objects.get(type_, ())
                    rows = [row for row in rows if row[place] in things]
            for first, second in pattern.same:
                rows = [row for row in rows if row[first] == row[second]]
            key, values = _picker(pattern.known), _picker([place for place, _ in pattern.wanted])
            index = self._indexes[pattern] = {}
            for row in rows:
                index.setdefault(key(row), []).append(values(row))
        return self._indexes[pattern]

    @cached_property
    def tables(self) -> Mapping[str, list[Row]]:
        tables = defaultdict(list)
        for predicate, args in self.facts:
            tables[predicate].append(args)
        return tables


Step = Callable[[list[Row], State], Iterable[Row]]


class Query:
    """For values of `given`, the values of the terms `wanted` with which the formula holds.

    The joins are ordered once, by how many answers each has in `sample`.
    """

    def __init__(
        self, formula: Formula, given: Sequence[Parameter], wanted: Sequence[Hashable], sample: State
    ) -> None:
        self._question = formula, given, wanted, sample

    def __call__(self, state: State, values: Row = ()) -> list[Row]:
        return self.of_all(state, [values])

    def of_all(self, state: State, values: Iterable[Row]) -> list[Row]:
        """The answers for several values of `given`, together."""
        fixed, steps, answer = self._program
        return list(dict.fromkeys(map(answer, _run(steps, [fixed + row for row in values], state))))

    @cached_property
    def _program(self) -> tuple[Row, list[Step], Callable[[Row], Row]]:
        """Made at the first call, since most queries of a short-lived theory are never asked."""
        formula, given, wanted, sample = self._question
        fixed = tuple(constants(And((formula, Atom("", tuple(wanted))))))
        columns: Columns = [*fixed, *given]
        steps = _steps(formula, columns, sample)
        steps += _enumerating([term for term in wanted if isinstance(term, Parameter)], columns)
        return fixed, steps, _picker([columns.index(term) for term in wanted])


class Dynamics:
    """What schemas say of the states of one game. An action is a name followed by its arguments."""

    def __init__(self, schemas: Iterable[Schema], sample: State) -> None:
        self._finding, self._checking, self._effects = {}, {}, {}
        for schema in schemas:
            name, parameters = schema.name, schema.parameters
            self._finding[name] = Query(schema.precondition, (), parameters, sample)
            self._checking[name] = Query(schema.precondition, parameters, (), sample)
            self._effects[name] = [
                (effect, Query(effect.condition, parameters, effect.atom.args, sample))
                for effect in schema.effects
            ]

    def legal_actions(self, state: State, only: str | None = None) -> list[tuple]:
        names = [name for name in self._finding if only in (None, name)]
        return [(name, *args) for name in names for args in self._finding[name](state)]

    def allows(self, state: State, action: tuple) -> bool:
        return action[0] in self._checking and bool(self._checking[action[0]](state, action[1:]))

    def after(self, state: State, action: tuple) -> State:
        added: list[Fact] = []
        deleted: list[Fact] = []
        for effect, query in self._effects[action[0]]:
            for args in query(state, action[1:]):
                (added if effect.adds else deleted).append((effect.atom.predicate, args))
        return state.changed(added, deleted)


def _run(steps: list[Step], rows: list[Row], state: State) -> list[Row]:
    for step in steps:
        if not rows:
            break
        rows = list(islice(step(rows, state), state.max_rows + 1))
        if len(rows) > state.max_rows:
            raise TooManyAnswers(f"a rule holds in more than the limit of {state.max_rows:,} ways")
    return rows


def _steps(formula: Formula, columns: Columns, sample: State) -> list[Step]:
    """Steps that keep the rows for which the formula holds. Its free variables are appended to `columns`."""
    match formula:
        case Atom():
            return _equating(formula, columns) if formula.predicate == EQUALS else _joining(formula, columns)
        case And():
            return _in_best_order(conjuncts(formula), columns, sample)
        case Not(part):
            steps = _enumerating(free_variables(part), columns)
            return [*steps, _excluding(_steps(part, columns.copy(), sample), len(columns))]
        case Or(parts):
            return [_uniting(formula, [(part, columns.copy()) for part in parts], columns, sample)]
        case Exists(variables, part):
            inner = [object() if column in variables else column for column in columns]  # those are shadowed
            return [_uniting(formula, [(And((part, *map(_any, variables))), inner)], columns, sample)]
    assert_never(formula)


def _in_best_order(parts: list[Formula], columns: Columns, sample: State) -> list[Step]:
    """Greedily: next comes the part that multiplies the rows least."""
    variables = [set(free_variables(part)) for part in parts]
    costs = {number: _fan_out(part, columns, sample) for number, part in enumerate(parts)}
    steps = []
    while costs:
        del costs[best := min(costs, key=costs.__getitem__)]
        width = len(columns)
        steps += _steps(parts[best], columns, sample)
        for number in costs:
            if not variables[number].isdisjoint(columns[width:]):
                costs[number] = _fan_out(parts[number], columns, sample)
    return steps


def _any(variable: Parameter) -> Atom:
    """Holds if the variable has a value at all: nothing exists of an empty type."""
    return Atom(EQUALS, (variable, variable))


def _fan_out(formula: Formula, columns: Columns, sample: State) -> float:
    """About how many rows one row becomes. Tests come first, and the plainest of them before the rest."""
    unbound = [variable for variable in free_variables(formula) if variable not in columns]
    if not unbound:
        return -2 if isinstance(formula, Atom) else -1
    match formula:
        case Atom(predicate, args) if predicate == EQUALS and any(arg in columns for arg in args):
            return 1
        case Atom(predicate) if predicate != EQUALS:
            index = sample.index(_pattern(formula, columns))
            return sum(map(len, index.values())) / len(index) if index else 1
    ways = 1.0
    for variable in unbound:
        ways *= len(sample.objects.get(variable.type, ()))
    return ways + 1 if isinstance(formula, Or | Exists) else 1e9 + ways  # the others can only enumerate


def _pattern(atom: Atom, columns: Columns) -> Lookup:
    args = atom.args
    unbound = [variable for variable in free_variables(atom) if variable not in columns]
    return Lookup(
        atom.predicate,
        known=tuple(place for place, arg in enumerate(args) if arg not in unbound),
        wanted=tuple((args.index(v), None if v.loose else v.type) for v in unbound),
        same=tuple((args.index(a), n) for n, a in enumerate(args) if a in unbound and args.index(a) < n),
    )


def _joining(atom: Atom, columns: Columns) -> list[Step]:
    pattern = _pattern(atom, columns)
    key = _picker([columns.index(atom.args[place]) for place in pattern.known])
    columns += [atom.args[place] for place, _ in pattern.wanted]

    def join(rows: list[Row], state: State) -> Iterable[Row]:
        find = state.index(pattern).get
        return (row + values for row in rows for values in find(key(row), ()))

    return [join]


def _equating(atom: Atom, columns: Columns) -> list[Step]:
    known, other = sorted(atom.args, key=lambda arg: arg not in columns)
    steps = _enumerating([known] if isinstance(known, Parameter) else [], columns)
    first = columns.index(known)
    if isinstance(other, Parameter) and other not in columns:
        columns.append(other)

        def copy(rows: list[Row], state: State) -> list[Row]:
            return [(*row, row[first]) for row in rows if row[first] in state.objects.get(other.type, ())]

        return [*steps, copy]
    if (second := columns.index(other)) == first:
        return steps
    return [*steps, lambda rows, _: [row for row in rows if row[first] == row[second]]]


def _enumerating(variables: Iterable[Parameter], columns: Columns) -> list[Step]:
    def every(type_: str) -> Step:
        return lambda rows, state: ((*row, thing) for row in rows for thing in state.objects.get(type_, ()))

    unbound = [variable for variable in dict.fromkeys(variables) if variable not in columns]
    columns += unbound
    return [every(variable.type) for variable in unbound]


def _excluding(steps: list[Step], width: int) -> Step:
    def exclude(rows: list[Row], state: State) -> list[Row]:
        holding = {row[:width] for row in _run(steps, rows, state)}
        return [row for row in rows if row not in holding]

    return exclude


def _uniting(whole: Formula, ways: list[tuple[Formula, Columns]], columns: Columns, sample: State) -> Step:
    """The answers of each way, with no column but those of `whole`."""
    unbound = [variable for variable in free_variables(whole) if variable not in columns]
    branches = []
    for part, own in ways:
        steps = _steps(part, own, sample) + _enumerating(unbound, own)
        branches.append((steps, _picker([*range(len(columns)), *map(own.index, unbound)])))
    columns += unbound

    def unite(rows: list[Row], state: State) -> Iterable[Row]:
        return dict.fromkeys(kept(row) for steps, kept in branches for row in _run(steps, rows, state))

    return unite


def _picker(places: Sequence[int]) -> Callable[[Row], Row]:
    """Like `itemgetter`, but the result is a tuple however few the places."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))

"""A greedy best-first search for actions that reach a goal, by what some schemas say."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from cospal_agent.agent.matching import Dynamics, Fact, Query, State, TooManyAnswers
from cospal_agent.agent.relaxation import RelaxedPlans, subgoals
from cospal_agent.agent.schemas import And, Atom, Formula, Schema, constants

PATIENCE = 50_000  # states examined without getting nearer to the goal: about half a minute
FOCUS = 30  # such states, before the search also looks where its guide does not point

Test = Callable[[State], bool]
# For each action: how far the goal is, and whether the action looks promising. Nothing, at a dead end.
Guide = Callable[[State, Sequence[tuple]], Sequence[tuple[float, bool]]]


class SearchNode(NamedTuple):
    state: State
    parent: "SearchNode | None" = None
    action: tuple = ()
    depth: int = 0


def plan(
    schemas: Sequence[Schema],
    objects: Mapping[str, Iterable[Hashable]],
    facts: Iterable[Fact],
    goal: Formula | Test,
    patience: int = PATIENCE,
    guide: Guide | None = None,
    allowed: Callable[[State, tuple], bool] = lambda state, action: True,
    check: Callable[[], None] = lambda: None,
) -> list[tuple] | None:
    """Actions after which the goal holds; None if there are none, or `patience` runs out. `check` may raise.

    A goal that is a function is searched for breadth first, unless a `guide` is given. The `facts` of the
    states that such functions get are those that actions change; the rest are in their `lasting`.
    """
    fluent = {effect.atom.predicate for schema in schemas for effect in schema.effects}
    facts = list(facts)
    lasting = State(objects, (fact for fact in facts if fact[0] not in fluent))
    start = State(objects, (fact for fact in facts if fact[0] in fluent), lasting)
    dynamics = Dynamics(schemas, start)
    reached = goal if callable(goal) else _test(goal, start)
    if reached(start):
        return []
    distinct = None if callable(goal) else _Symmetry(schemas, start, goal)

    def options(state: State) -> list[tuple]:
        actions = [action for action in dynamics.legal_actions(state) if allowed(state, action)]
        return distinct(state, actions) if distinct else actions

    if not guide and not callable(goal):
        guide = _guide(schemas, start, list(subgoals(goal, start)), dynamics)
    node: SearchNode | None = SearchNode(start)
    frontier, seen = _Frontier(), {frozenset(start.facts)}
    while node and not reached(node.state):
        check()
        actions = options(node.state)
        frontier.add(node, actions, guide(node.state, actions) if guide else None)
        node = None
        while not node and frontier.stalled < patience and (edge := frontier.pop()):
            parent, action = edge
            state = dynamics.after(parent.state, action)
            if (key := frozenset(state.facts)) not in seen:
                seen.add(key)
                node = SearchNode(state, parent, action, parent.depth + 1)
    if not node:
        return None
    actions = []
    while node.parent:
        actions.append(node.action)
        node = node.parent
    return _shortened(actions[::-1], start, dynamics, reached, allowed)


def _test(formula: Formula, sample: State) -> Test:
    query = Query(formula, (), (), sample)
    return lambda state: bool(query(state))


def _guide(schemas: Sequence[Schema], start: State, goals: Sequence[Formula], dynamics: Dynamics) -> Guide:
    try:
        return RelaxedPlans(schemas, start, goals)
    except TooManyAnswers:
        tests = [_test(goal, start) for goal in goals]

    def unmet_goals(state: State, actions: Sequence[tuple]) -> list[tuple[float, bool]]:
        states = (dynamics.after(state, action) for action in actions)
        return [(sum(not test(after) for test in tests), False) for after in states]

    return unmet_goals


class _Frontier:
    """The actions not yet followed. Promising ones come first. When they stall, three more orders take turns
    with them: by the estimate alone, from states with a novel fact, and at random over estimates and depths.
    """

    def __init__(self) -> None:
        self.stalled = 0  # states since the estimate last fell
        self._nearest = float("inf")
        self._promising: list[tuple] = []
        self._all: list[tuple] = []
        self._novel: list[tuple] = []
        self._kinds: dict[tuple[float, int], list[tuple]] = defaultdict(list)
        self._met: dict[float, set[Fact]] = defaultdict(set)
        self._order, self._turns, self._rng = count(), count(), Random(0)

    def add(
        self, node: SearchNode, actions: Sequence[tuple], advice: Sequence[tuple[float, bool]] | None
    ) -> None:
        self.stalled += 1
        if advice is None:
            self._all += [(0, next(self._order), node, action) for action in actions]
            return
        if not advice:
            return
        if (least := min(advice)[0]) < self._nearest:
            self._nearest, self.stalled = least, 0
        is_novel = not self._met[least].issuperset(node.state.facts)
        self._met[least].update(node.state.facts)
        for action, (estimate, promising) in zip(actions, advice, strict=True):
            entry = (estimate, next(self._order), node, action)
            heapq.heappush(self._all, entry)
            self._kinds[estimate, node.depth].append(entry)
            if promising:
                heapq.heappush(self._promising, entry)
            if is_novel:
                heapq.heappush(self._novel, entry)

    def pop(self) -> tuple[SearchNode, tuple] | None:
        if not self._all:
            return None
        turn = next(self._turns) % 4 if self.stalled > FOCUS else 0
        if turn == 3 and self._kinds:
            entries = self._kinds[kind := self._rng.choice(list(self._kinds))]
            entry = entries.pop(self._rng.randrange(len(entries)))
            if not entries:
                del self._kinds[kind]
            return entry[2:]
        return heapq.heappop({0: self._promising, 1: self._novel}.get(turn) or self._all)[2:]


class _Symmetry:
    """Of actions that differ only in things that nothing tells apart, one is enough."""

    def __init__(self, schemas: Sequence[Schema], start: State, goal: Formula) -> None:
        effects = [And((e.atom, e.condition)) for schema in schemas for e in schema.effects]
        named = set(constants(And((goal, *effects, *(schema.precondition for schema in schemas)))))
        roles = _roles(start.lasting.facts if start.lasting else ())
        for type_, things in start.objects.items():
            for thing in things:
                roles[thing].add(Atom(type_, ()))
        kinds = defaultdict(list)
        for thing in roles.keys() - named:
            kinds[frozenset(roles[thing])].append(thing)
        self._kinds = {thing: n for n, alike in enumerate(kinds.values()) if alike[1:] for thing in alike}

    def __call__(self, state: State, actions: list[tuple]) -> list[tuple]:
        if not self._kinds:
            return actions
        roles = _roles(state.facts)
        looks = {thing: (kind, frozenset(roles[thing])) for thing, kind in self._kinds.items()}
        first: dict[tuple, tuple] = {}
        for action in actions:
            name, *args = action
            first.setdefault((name, *((looks.get(arg, arg), args.index(arg)) for arg in args)), action)
        return list(first.values())


def _roles(facts: Iterable[Fact]) -> dict[Hashable, set]:
    """The facts about each thing, with a gap for the thing itself."""
    roles = defaultdict(set)
    for predicate, args in facts:
        for thing in args:
            roles[thing].add((predicate, *(... if arg == thing else arg for arg in args)))
    return roles


def _shortened(
    actions: list[tuple],
    state: State,
    dynamics: Dynamics,
    reached: Test,
    allowed: Callable[[State, tuple], bool],
) -> list[tuple]:
    """Drop each action, and those that then become illegal, if the goal is reached all the same."""
    place = 0
    while place < len(actions):
        rest, after = [], state
        for action in actions[place + 1 :]:
            if dynamics.allows(after, action) and allowed(after, action):
                rest.append(action)
                after = dynamics.after(after, action)
        if reached(after):
            actions[place:] = rest
        else:
            state = dynamics.after(state, actions[place])
            place += 1
    return actions

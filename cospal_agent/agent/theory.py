"""What the agent believes: when each action is legal, and what it then changes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from cospal_agent.agent import prolog
from cospal_agent.agent.export import Export
from cospal_agent.agent.game import Action, Signature
from cospal_agent.agent.goals import goal_formula
from cospal_agent.agent.matching import Dynamics, Fact, Query, State
from cospal_agent.agent.phrases import phrase, sentence
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.schemas import (
    Atom,
    Effect,
    Exists,
    Formula,
    Or,
    Parameter,
    Schema,
    free_variables,
    substituted,
)
from cospal_agent.agent.wording import sentences
from cospal_agent.ilp.printing import comment
from lab_common.errors import InputError


class Theory:
    """An action is legal if any of its rules allows it. Each `game` may be any game of this signature."""

    def __init__(
        self,
        signature: Signature,
        rules: Iterable[Rule] = (),
        effects: Mapping[str, Sequence[Effect]] | None = None,
    ) -> None:
        self.signature, self.rules = signature, tuple(rules)
        self.effects = {name: tuple((effects or {}).get(name, ())) for name in signature.actions}
        self._dynamics: Dynamics | None = None

    @cached_property
    def schemas(self) -> tuple[Schema, ...]:
        """One for each action. The precondition of an action with no rule is the empty `Or`."""
        schemas = []
        for name, effects in self.effects.items():
            bodies = tuple(rule.body for rule in self.rules if rule.action == name)
            precondition = bodies[0] if len(bodies) == 1 else Or(bodies)
            schemas.append(Schema(name, self.signature.parameters(name), precondition, effects))
        return tuple(schemas)

    def dynamics(self, sample: State) -> Dynamics:
        """The schemas, ready to run. The first state that is given decides the order of their joins."""
        self._dynamics = self._dynamics or Dynamics(self.schemas, sample)
        return self._dynamics

    def legal_actions(self, game: Any) -> set[Action]:
        state = self.signature.observe(game)
        return set(self.dynamics(state).legal_actions(state))

    def legal_moves(self, game: Any) -> set[tuple]:
        """The arguments with which the game's first action is legal."""
        first = next(iter(self.signature.actions))
        return {action[1:] for action in self.legal_actions(game) if action[0] == first}

    def predict(self, game: Any, action: Action) -> set[Fact]:
        """The facts after the action, given that it is legal."""
        state, action = self.signature.observe(game), self.signature.action(action)
        if fault := self.signature.fault(action, state):
            raise InputError(f"cannot predict {action}: {fault}")
        after = self.dynamics(state).after(state, action)
        return {fact for fact in after.facts if fact[0] not in self.signature.derived}

    def allows(self, game: Any, action: Action) -> bool:
        state, action = self.signature.observe(game), self.signature.action(action)
        return not self.signature.fault(action, state) and self.dynamics(state).allows(state, action)

    def why_not(self, game: Any, action: Action) -> str | None:
        """What stands in the way under the rule that comes nearest to allowing it; None if nothing."""
        state, action = self.signature.observe(game), self.signature.action(action)
        if self.allows(state, action):
            return None
        if fault := self.signature.fault(action, state):
            return fault
        objections = [_objections(rule, state, action[1:]) for rule in self.rules if rule.action == action[0]]
        nearest = min(objections, key=len, default=["no rule has been learned yet"])
        return ", and ".join(nearest)

    def sentences(self) -> list[str]:
        """The rules in plain English."""
        return sentences(self.signature, self.schemas)

    def to_pddl(self, durative: bool = False) -> str:
        """A PDDL domain, without the actions that have no rule. PlanSys2 wants them `durative`."""
        return self._export().domain(durative)

    def to_pddl_problem(self, game: Any, goal: Formula | Iterable[Fact]) -> str:
        """The game as it is now, as a problem for that domain."""
        state = self.signature.observe(game)
        return self._export().problem(state, goal_formula(goal, self.signature.predicates, state.objects))

    def _export(self) -> Export:
        """States of one deal have the same things, so the first of each is enough."""
        trials = self.signature.trials
        deals = groupby((trial.before for trial in trials), lambda state: state.objects)
        firsts = (next(states) for _, states in deals)
        return Export(self.signature.game, firsts, self.schemas, self.signature.derived)

    def to_prolog(self) -> str:
        """When each action is legal, as standard Prolog, with each rule in English as a comment."""
        parts = []
        for name in self.signature.actions:
            rules = [rule for rule in self.rules if rule.action == name]
            parts += [
                f"{comment(sentence(rule.head, rule.conditions, self.signature))}\n{rule.prolog}\n"
                for rule in rules
            ]
            if not rules:
                never = prolog.clause(Atom(name, self.signature.parameters(name)), Or())
                parts.append(f"{comment('No rule has been learned.')}\n{' '.join(never.split())}\n")
        return "\n".join(parts)


def _objections(rule: Rule, state: State, arguments: tuple) -> list[str]:
    """The conditions that fail, in the game's own names. Those that hang on a failed one are left out."""
    known: dict[Any, Any] = dict(zip(rule.parameters, arguments, strict=True))
    lost: set[Parameter] = set()
    objections = []
    for condition in rule.conditions:
        ground: Formula = substituted(condition, known)
        unknown = free_variables(ground)
        if lost.isdisjoint(unknown):
            if answers := Query(ground, (), unknown, state)(state):
                known.update(zip(unknown, answers[0], strict=True))
                continue
            objections.append(phrase(Exists(tuple(unknown), ground), rule.signature, holds=False))
        lost.update(unknown)
    return objections

"""The simulator of a PDDL task. Its rules are here, and nothing that learns may import them."""

from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

from cospal_agent.agent.matching import Dynamics, Fact, State
from cospal_agent.games.pddl.reader import PddlTask
from lab_common.errors import InputError
from lab_common.files import user_path


class PddlGame:
    """Shows the signatures, objects, facts and goal. An illegal action changes nothing."""

    def __init__(self, domain: Path | str, problem: Path | str) -> None:
        task = PddlTask(user_path(domain), user_path(problem))
        self.name, self.goal, self.predicates = task.name, task.goal, task.predicates
        self.constants, self.supertypes = task.constants, task.supertypes
        self.actions = {
            name: tuple(parameter.type for parameter in schema.parameters)
            for name, schema in task.schemas.items()
        }
        used = {type_ for types in (*self.actions.values(), *self.predicates.values()) for type_ in types}
        self._objects = {t: tuple(them) for t, them in task.objects.items() if t != "object" or t in used}
        self._start = self._state = State(task.objects, task.start)
        self._dynamics = Dynamics(task.schemas.values(), self._start)

    def objects(self) -> Mapping[str, Iterable[Hashable]]:
        return self._objects

    def facts(self) -> tuple[Fact, ...]:
        return tuple(self._state.facts)

    def attempt(self, action: tuple) -> bool:
        name, *args = action
        types = self.actions.get(name)
        if types is None or len(args) != len(types):
            raise InputError(f"{action} is not an action of {self.name}")
        typed = all(arg in self._state.objects[type_] for arg, type_ in zip(args, types, strict=True))
        legal = typed and self._dynamics.allows(self._state, tuple(action))
        if legal:
            self._state = self._dynamics.after(self._state, tuple(action))
        return legal

    def reshuffle(self) -> None:
        """Go back to the problem's first state."""
        self._state = self._start

    # The truth about the present state, for scoring only.

    def legal_actions(self) -> set[tuple]:
        return set(self._dynamics.legal_actions(self._state))

    def predict(self, action: tuple) -> set[Fact]:
        return set(self._dynamics.after(self._state, action).facts)

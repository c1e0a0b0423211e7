"""The entries of a log as the trials and theories of one game."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import State
from cospal_agent.agent.schemas import EQUALS, And, atoms
from cospal_agent.agent.storing import theory_from_dict
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial
from cospal_agent.games.table import TableGame
from cospal_agent.running.trial_log import Entry, Scene, StandIn, decoded
from cospal_agent.world import NeedsOperator
from lab_common.errors import InputError


class History:
    """An entry that the game could not have made is left out, and `notes` says so."""

    def __init__(self, entries: Sequence[Entry], signature: Signature) -> None:
        self._signature = signature
        self._last: tuple[Scene, State] | None = None
        self.entries: list[Entry] = []
        self.trials: list[Trial] = []
        misfits = []
        for number, entry in enumerate(entries, 1):
            try:
                self.trials.append(self._trial(entry))
                self.entries.append(entry)
            except (InputError, NeedsOperator) as error:
                misfits.append(f"trial {number}: {error}")
        if misfits and not self.trials:
            raise InputError(
                f"the log, of the world {entries[0].world}, has no trial of this game ({misfits[0]})"
            )
        self.notes = [
            f"trials that do not fit this game were skipped: {len(misfits)} ({m})" for m in misfits[:1]
        ]

    def theories(self) -> list[tuple[int, Theory]]:
        """Each stored theory, and after how many trials the agent came to it."""
        stored = ((number, self._theory(entry)) for number, entry in enumerate(self.entries, 1))
        return [(number, theory) for number, theory in stored if theory]

    def last_theory(self) -> Theory | None:
        return next((self._theory(entry) for entry in reversed(self.entries) if entry.theory), None)

    def _theory(self, entry: Entry) -> Theory | None:
        """None if it is damaged, or speaks of what the game no longer has: it can be learned again."""
        with suppress(InputError, AttributeError, TypeError):
            theory = theory_from_dict(entry.theory or {}, self._signature, lambda v: self._thing(decoded(v)))
            parts = [rule.body for rule in theory.rules]
            parts += [And((e.atom, e.condition)) for effects in theory.effects.values() for e in effects]
            arities = {EQUALS: 2, **{name: len(types) for name, types in self._signature.predicates.items()}}
            if all(arities.get(atom.predicate) == len(atom.args) for atom in atoms(And(tuple(parts)))):
                return theory
        return None

    def _trial(self, entry: Entry) -> Trial:
        before, action = self._state(entry.before), self._things(entry.action)
        if fault := self._signature.fault(action, before):
            raise InputError(fault)
        after = None if entry.after is None else self._state(entry.after)
        return Trial(action, entry.legal, before, after, entry.predicted)

    def _state(self, scene: Scene) -> State:
        if not self._last or self._last[0] != scene:
            game = self._signature.game
            if isinstance(scene, State):
                objects = {type_: self._things(things) for type_, things in scene.objects.items()}
                state = self._signature.state(
                    objects, [(name, self._things(args)) for name, args in scene.facts]
                )
            elif isinstance(game, TableGame):
                state = self._signature.state(game.objects_of(scene), game.facts_of(scene))
            else:
                raise InputError("it was made on the table")
            self._last = scene, state
        return self._last[1]

    def _things(self, things: Iterable[Hashable]) -> tuple:
        return tuple(map(self._thing, things))

    def _thing(self, thing: Hashable) -> Hashable:
        if isinstance(thing, tuple):
            return self._things(thing)
        return self._by_repr.get(thing.text, thing) if isinstance(thing, StandIn) else thing

    @cached_property
    def _by_repr(self) -> dict[str, Hashable]:
        things = [thing for each in self._signature.game.objects().values() for thing in each]
        parts = [part for thing in things if isinstance(thing, tuple) for part in thing]
        return {repr(thing): thing for thing in (*things, *parts)}

"""The states of the agent's trials, as evidence of what a formula implies."""

from collections.abc import Iterator, Sequence

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query, Row, State, TooManyAnswers
from cospal_agent.agent.schemas import And, Formula, Parameter, negation

MAX_TRIALS = 150  # of one action, whose own arguments are checked
SURVEYED = 4  # states in which all arguments are checked: so many where the rule applied, and so many others
SMALL = 1000  # facts; in a larger state, only arguments that share their start or their end with the trial's


class Evidence:
    """Searches the trials of one action for arguments with which a formula holds."""

    def __init__(self, signature: Signature, action: str, body: Formula) -> None:
        self._parameters = signature.parameters(action)
        trials = _spread([trial for trial in signature.trials if trial.action[0] == action], MAX_TRIALS)
        every = tuple(range(len(self._parameters)))
        self._probes: dict[tuple[int, ...], list[tuple[State, tuple]]] = {}  # by the places that they fix
        covered = []
        if trials:
            applies = Query(body, self._parameters, (), trials[0].before)
            covered = [trial for trial in trials if applies(trial.before, trial.move)]
        groups = [tuple(sorted(group)) for group in signature.groups.get(action, ())] or [
            every[:1],
            every[-1:],
        ]
        for trial in [*_spread(covered, SURVEYED), *_spread(signature.trials, SURVEYED)]:
            if len(trial.before.facts) <= SMALL:
                self._add((), trial.before, ())
            elif trial.action[0] == action:
                for places in (groups[0], groups[-1]):
                    self._add(places, trial.before, trial.move)
        for trial in trials:
            self._add(every, trial.before, trial.move)

    def refutes(self, premises: Sequence[Formula], conclusion: Formula) -> bool:
        """Whether the conclusion has been seen to fail while the premises held."""
        try:
            return any(self.answers(And((*premises, negation(conclusion))), ()))
        except TooManyAnswers:
            return True

    def answers(self, formula: Formula, wanted: Sequence[Parameter]) -> Iterator[tuple[State, list[Row]]]:
        """Each state in which the formula holds, with the values of the variables `wanted`."""
        for places, probes in self._probes.items():
            given = [self._parameters[place] for place in places]
            query = Query(formula, given, wanted, probes[0][0])
            yield from ((state, rows) for state, values in probes if (rows := query(state, values)))

    def _add(self, places: tuple[int, ...], state: State, arguments: tuple) -> None:
        self._probes.setdefault(places, []).append((state, tuple(arguments[place] for place in places)))


def _spread(items: Sequence, most: int) -> Sequence:
    """At even distances, from the last backwards."""
    return items[:: -max(1, -(-len(items) // most))]

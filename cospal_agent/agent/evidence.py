"""The states of the agent's trials, as evidence of what a formula implies."""

from collections.abc import Iterator, Sequence

from cospal_agent.agent.game import Signature
from cospal_agent.agent.matching import Query, Row, State, TooManyAnswers
from cospal_agent.agent.schemas import And, Formula, Parameter, negation

# Indexing a state's facts is what takes the time, so the larger the states, the fewer are looked at.
TRIED_FACTS = 40_000  # in the states where a trial's own arguments are checked
SURVEYED_FACTS = 2000  # in those where other arguments are too: so many where the rule held, and so many more
MOST_SURVEYED = 4
SMALL = 1000  # facts; in a larger state, only arguments that share their start or their end with the trial's


class Evidence:
    """Searches the trials of one action for arguments with which a formula holds."""

    def __init__(self, signature: Signature, action: str, body: Formula) -> None:
        self._parameters = signature.parameters(action)
        self._probes: dict[tuple[int, ...], list[tuple[State, tuple]]] = {}  # by the places that they fix
        trials = [trial for trial in signature.trials if trial.action[0] == action]
        if not signature.trials:
            return
        size = 1 + len((sample := signature.trials[-1].before).facts)
        tried, surveyed = max(TRIED_FACTS // size, 1), min(max(SURVEYED_FACTS // size, 1), MOST_SURVEYED)
        applies = Query(body, self._parameters, (), sample)
        legal = _spread([trial for trial in trials if trial.legal], 2 * tried)
        covered = [trial for trial in legal if applies(trial.before, trial.move)]
        every = tuple(range(len(self._parameters)))
        groups = [tuple(sorted(group)) for group in signature.groups.get(action, ())] or [
            every[:1],
            every[-1:],
        ]
        for trial in [*_spread(covered, surveyed), *_spread(signature.trials, surveyed)]:
            if len(trial.before.facts) <= SMALL:
                self._add((), trial.before, ())
            elif trial.action[0] == action:
                for places in (groups[0], groups[-1]):
                    self._add(places, trial.before, trial.move)
        for trial in _spread(trials, tried):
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

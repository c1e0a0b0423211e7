"""Which examples a clause proves, as Prolog would: every answer of every call is tried."""

from collections.abc import Sequence

import numpy as np

from cospal_agent.ilp.clauses import Call, Clause, Constant, Literal, positive_calls
from cospal_agent.ilp.inducer.relations import Relations, TooManyBindingsError, all_answers

MAX_BINDINGS = 2_000_000  # at a time; the examples are halved until they fit

_Values = dict[tuple[Call | None, int], np.ndarray]  # of the variable at each place of the head or of a call


def covers(clause: Clause, relations: Relations, examples: np.ndarray) -> np.ndarray:
    """`examples` has a row of codes for each."""
    try:
        head: _Values = {(None, place): values for place, values in enumerate(examples.T)}
        return _proved(clause, relations, head, len(examples), [])
    except TooManyBindingsError:
        if len(examples) == 1:
            raise
        return np.concatenate([covers(clause, relations, half) for half in np.array_split(examples, 2)])


def trimmed(clause: Clause, relations: Relations, examples: np.ndarray) -> Clause:
    """The clause without the literals that make no difference to the examples."""
    covered = covers(clause, relations, examples)
    for literal in clause:
        shorter = tuple(other for other in clause if other != literal)
        is_needed = any(literal.call in other.call.derivation() for other in shorter)
        if not is_needed and np.array_equal(covers(shorter, relations, examples), covered):
            clause = shorter
    return clause


def _proved(
    clause: Clause, relations: Relations, values: _Values, size: int, made: Sequence[Call]
) -> np.ndarray:
    owners, made = np.arange(size), list(made)
    waiting = [call for call in positive_calls(clause) if call not in made]
    while waiting:
        ready = [call for call in waiting if all(v.call is None or v.call in made for v in call.inputs)]
        call = min(ready, key=lambda call: call.choice > 0)  # tests first, while the bindings are few
        waiting.remove(call)
        made.append(call)
        inputs = [
            relations.code([arg.value]) if isinstance(arg, Constant) else values[arg.call, arg.place]
            for arg in call.args
            if arg is not None
        ]
        predicate = call.name, len(call.args)
        firsts = np.broadcast_to(relations.answer(predicate, call.bound, inputs), owners.shape)
        later = waiting + [c for lit in clause if lit.negated for c in lit.call.derivation()]
        needed = {(v.call, v.place) for other in later for v in other.inputs}
        if outputs := [place for place in range(len(call.args)) if (call, place) in needed]:
            index = relations.index(predicate, call.bound)
            rows, facts = all_answers(index, firsts, MAX_BINDINGS)
            found = {(call, place): index.columns[place][facts] for place in outputs}
        else:
            rows, found = np.flatnonzero(firsts), {}
        owners, values = (
            owners[rows],
            {key: each[rows] for key, each in values.items() if key in needed} | found,
        )
    survives = np.ones(len(owners), bool)
    for call, negated in clause:
        if negated:
            survives &= ~_proved(
                (Literal(call),), relations, values, len(owners), [c for c in made if c != call]
            )
    return np.bincount(owners[survives], minlength=size) > 0

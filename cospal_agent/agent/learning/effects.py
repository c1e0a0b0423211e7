"""What an action changes: for each predicate, the cheapest effects that account for the changes seen.

An effect's atom is made of the language's variables, of constants, and of free variables, which range over
all things. Where the atom alone would predict too much, its condition is learned as legality is.
"""

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import chain, product
from numbers import Number
from typing import NamedTuple

import numpy as np

from cospal_agent.agent.game import Signature, fresh_name
from cospal_agent.agent.learning.concept import Hypothesis
from cospal_agent.agent.learning.describing import Describer, StateBatch
from cospal_agent.agent.learning.language import Language
from cospal_agent.agent.learning.literals import Writer
from cospal_agent.agent.learning.vocabulary import Vocabulary
from cospal_agent.agent.matching import Fact, State
from cospal_agent.agent.schemas import And, Effect, Parameter, free_variables
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable

ATOM_BITS = 1.0
FREE_BITS = 4.0
CONSTANT_BITS = 7.0  # dear, since the things of another deal or problem have other names
CLAUSE_BITS = 5.0  # for each way to meet a condition
CHANGE_BITS = 30.0  # an effect that costs more for each change that it explains is a coincidence
NAMES, ATOMS, CONDITIONS = 3, 30, 3  # tried for one thing, for one change, and with a condition
NEWCOMER_PREDICATES = 3  # a thing of which nothing was said, and now this much, has come into view
MAX_FREE = 2
MAX_INSTANCES = 5000  # of an atom with free variables, over all the transitions

Instance = tuple[int, tuple]  # the number of a transition, and the arguments of a fact


class Transition(NamedTuple):
    arguments: tuple
    before: State
    after: State

    def differences(self, expected: State) -> set[Fact]:
        """Between a state and the one after, but for facts about a newcomer: no effect can make a thing."""
        differences = expected.facts.keys() ^ self.after.facts.keys()
        said: dict[Hashable, set[str]] = {}
        for name, args in differences - self.before.facts.keys():
            for thing in args:
                if not isinstance(thing, Number) and thing not in self.arguments:
                    said.setdefault(thing, set()).add(name)
        listed = self.before.objects.values()
        new = {thing for thing in said if not any(thing in things for things in listed)}
        if suspects := {thing for thing, names in said.items() if len(names) >= NEWCOMER_PREDICATES}:
            new |= suspects.difference(chain.from_iterable(args for _, args in self.before.facts))
        return {fact for fact in differences if new.isdisjoint(fact[1])}


class Change(NamedTuple):
    """An effect in the learner's terms. Free variables count as further arguments of the action."""

    atom: Call
    adds: bool
    free: tuple[str, ...] = ()  # their types
    condition: tuple[tuple[Literal, ...], ...] = ((),)  # alternatives

    def effects(self, signature: Signature, action: str) -> Iterator[Effect]:
        parameters = signature.parameters(action)
        taken = {parameter.name for parameter in parameters}
        head = (*parameters, *(Parameter(fresh_name(type_, taken), type_) for type_ in self.free))
        for literals in self.condition:
            condition, atom = Writer(signature, head).condition(literals, self.atom)
            own = (
                variable for variable in free_variables(And((condition, atom))) if variable not in parameters
            )
            yield Effect(atom, self.adds, condition, tuple(own))


class _Option(NamedTuple):
    change: Change
    bits: float
    made: list[Instance]  # the changes that it would explain, and those facts that were so already
    wrong: list[Instance]  # where the fact did not end up as it says


class EffectSearch:
    def __init__(
        self,
        vocabulary: Vocabulary,
        language: Language,
        transitions: Sequence[Transition],
        rng: np.random.Generator,
    ) -> None:
        self._vocabulary, self._language, self._transitions, self._rng = (
            vocabulary,
            language,
            transitions,
            rng,
        )
        self._batch = StateBatch([transition.before for transition in transitions])
        self._bindings = self._batch.bind([t.arguments for t in transitions], range(len(transitions)))
        variables = list(language.variables)
        codes = Describer((), variables).values(self._batch, self._bindings).tolist()
        self._values = {
            v: [self._batch.things[code] for code in row] for v, row in zip(variables, codes, strict=True)
        }
        self._changes = [sorted(each.differences(each.before), key=repr) for each in transitions]

    def explain(self, predicate: str) -> tuple[list[Change], bool]:
        """The effects on a predicate, and whether they account for every change that could be foreseen."""
        found: list[Change] = []
        added: set[Instance] = set()
        complete = True
        for adds in (True, False):  # adding comes first, since it overrides deleting
            left = dict.fromkeys(
                (number, fact[1])
                for number, transition in enumerate(self._transitions)
                for fact in self._changes[number]
                if fact[0] == predicate and (fact in transition.after.facts) == adds
            )
            failures = 0
            while left and failures < CONDITIONS:
                seed = next(reversed(left))
                if best := self._best(predicate, adds, seed, set(left), added):
                    found.append(best.change)
                    added.update(best.made if adds else ())
                else:
                    failures, complete = failures + 1, False
                for instance in best.made if best else [seed]:
                    left.pop(instance, None)
        return found, complete

    def _best(
        self, predicate: str, adds: bool, seed: Instance, left: set[Instance], added: set[Instance]
    ) -> _Option | None:
        """Of the effects that explain the seed, that with the fewest bits for each change explained."""

        def rate(option: _Option) -> float:
            guess = CLAUSE_BITS + 1 + math.log2(len(option.wrong)) if option.wrong else 0
            explained = left.intersection(option.made)
            return (option.bits + guess) / len(explained) if explained else math.inf

        options: list[_Option] = []
        for change, bits in self._atoms(predicate, adds, seed):
            if any(not option.wrong and rate(option) <= bits / len(left) for option in options):
                break
            made, wrong = [], []
            for number, args in self._instances(change):
                right = ((predicate, args) in self._transitions[number].after.facts) == adds
                if right:
                    made.append((number, args))
                elif (number, args) not in added:
                    wrong.append((number, args))
            options.append(_Option(change, bits, made, wrong))
        options.sort(key=rate)
        best = next((option for option in options if not option.wrong), None)
        for option in options[:CONDITIONS]:
            if option.wrong and rate(option) < (rate(best) if best else CHANGE_BITS):
                conditional = self._conditioned(option, left)
                best = conditional if best is None or rate(conditional) < rate(best) else best
        return best if best and rate(best) <= CHANGE_BITS else None

    def _atoms(self, predicate: str, adds: bool, seed: Instance) -> list[tuple[Change, float]]:
        """The cheapest atoms that stand for the seed's fact."""
        number, args = seed
        types, arity = self._vocabulary.signature.predicates[predicate], len(self._bindings) - 1
        ways: list[tuple[tuple, tuple[str, ...], float]] = [((), (), ATOM_BITS)]
        for thing, type_ in zip(args, types, strict=True):
            names: list[tuple[Variable | Constant, float]] = [
                (variable, bits + cast)
                for variable, bits in self._language.variables.items()
                if self._values[variable][number] == thing
                and (cast := self._vocabulary.cast_bits(variable.type, type_)) is not None
            ]
            names = [
                *sorted(names, key=lambda name: name[1])[: NAMES + arity // 2],
                (Constant(thing), CONSTANT_BITS),
            ]
            longer = [
                ((*terms, name), free, bits + more) for terms, free, bits in ways for name, more in names
            ]
            longer += [
                ((*terms, Variable(type_, arity + len(free))), (*free, type_), bits + FREE_BITS)
                for terms, free, bits in ways
                if len(free) < MAX_FREE
            ]
            ways = sorted(longer, key=lambda way: way[2])[:ATOMS]
        return [(Change(Call(predicate, terms), adds, free), bits) for terms, free, bits in ways]

    def _instances(self, change: Change) -> list[Instance]:
        """The facts that the atom stands for. Of those that a free variable deletes, only the true ones."""
        instances: list[Instance] = []
        for number, transition in enumerate(self._transitions):
            options: list = [self._options(term, number, transition.before) for term in change.atom.args]
            if change.free and not change.adds:
                rows = transition.before.tables.get(change.atom.name, [])
                for place, things in enumerate(options):
                    rows = [row for row in rows if row[place] in things]
                instances += [(number, row) for row in rows]
            elif not change.free or len(instances) + math.prod(map(len, options)) <= MAX_INSTANCES:
                instances += [(number, row) for row in product(*options)]
            else:
                return []
        return instances

    def _options(self, term: Variable | Constant | None, number: int, state: State) -> Collection[Hashable]:
        if isinstance(term, Constant):
            return [term.value]
        assert term
        if term not in self._values:
            return state.objects[term.type]
        return [] if (value := self._values[term][number]) is None else [value]

    def _conditioned(self, option: _Option, left: set[Instance]) -> _Option:
        """The option with a condition that spares the facts that it was wrong about."""
        change = option.change
        language, instances = self._language.with_more(change.free), [*option.made, *option.wrong]
        places = [
            place
            for place, term in enumerate(change.atom.args)
            if isinstance(term, Variable) and term not in self._values
        ]
        bindings = self._batch.bind(
            [(*self._transitions[n].arguments, *(args[place] for place in places)) for n, args in instances],
            [number for number, _ in instances],
        )
        truth = language.describer.literals(self._batch, bindings)
        positive = np.array([instance in left for instance in instances])
        negative = np.arange(len(instances)) >= len(option.made)
        concept = Hypothesis(np.maximum(language.bits, 1), truth[:, positive | negative], self._rng)
        concept.positives, concept.negatives = (
            w[positive | negative].astype(np.float32) for w in (positive, negative)
        )
        concept.revise(effort=1)
        condition = tuple(tuple(map(language.literal, sorted(clause))) for clause in concept.clauses)
        bits = sum(CLAUSE_BITS + concept.bits[list(clause)].sum() for clause in concept.clauses)
        made = [
            instances[number]
            for number in np.flatnonzero(concept.covered(concept.clauses, truth) & ~negative)
        ]
        return _Option(change._replace(condition=condition), option.bits + bits, made, [])

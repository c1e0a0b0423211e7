"""Concepts that are products of weighted machines, and unions of those."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recognition.alphabet import alphabet_size, symbol_name
from mdl_learner.recognition.concept import Coder, Concept, Prototype
from mdl_learner.recognition.graph import Arc, Graph, State
from mdl_learner.recordings import Alphabet
from mdl_learner.weighted.calibration import SETTLED, Usual
from mdl_learner.weighted.code import WeightedCoder, Weights
from mdl_learner.weighted.haunts import Haunts
from mdl_learner.weighted.history import Flags, Floats, History, Ints
from mdl_learner.weighted.outline import Outline
from mdl_learner.weighted.questions import Scheme

MAX_ALTERNATIVES = 64
CHANCE_BITS = 5.0  # random symbols save this much on the uniform code once in 32 times at most
MIN_RULE_BITS = 0.4  # a weaker weight is not worth telling
RULE_READINGS = 50_000  # that are searched for a concept's weightiest states


@dataclass(frozen=True, eq=False)
class Family:
    """What the concepts of one model have in common."""

    alphabet: Alphabet
    scheme: Scheme
    shared: Sequence[Weights]


@dataclass(eq=False)
class WeightedConcept(Concept):
    family: Family
    own: Sequence[Weights]
    haunts: Haunts
    usual: Usual
    model_bits: float
    data_bits: float
    strings: Callable[[], Sequence[Ints]]  # that it was taught
    members: tuple["WeightedConcept", ...] = ()  # of which it is the `and`

    def __post_init__(self) -> None:
        self.alphabet = self.family.alphabet
        self._uniform = math.log2(alphabet_size(self.alphabet))
        self.ceiling = float(self.usual.limit(np.array(SETTLED))) / SETTLED

    @cached_property
    def outline(self) -> Outline:
        return (
            self.members[0].outline & self.members[1].outline if self.members else Outline.of(self.strings())
        )

    def coder(self, concepts: Sequence["WeightedConcept"]) -> WeightedCoder:
        own, haunts = [concept.own for concept in concepts], [concept.haunts for concept in concepts]
        return WeightedCoder(self.family.scheme, self.family.shared, own, haunts)

    def explains(self, bits: Floats, lengths: Ints) -> Flags:
        """No dearer than is usual; and, if the behaviour is far from random, cheaper than random."""
        limit = self.usual.limit(lengths)
        if self.usual.rate < self._uniform / 2:
            limit = np.minimum(limit, np.maximum(lengths * self._uniform - CHANCE_BITS, 3 * self._uniform))
        return bits <= limit

    def prototypes(self, k: int) -> list[Prototype]:
        coder = self.coder([self])
        return self.outline.prototypes(k, lambda strings: coder.strings(strings)[:, 0])

    def graph(self) -> Graph:
        return self.outline.graph(partial(symbol_name, self.alphabet))

    def parts(self) -> dict[str, Graph]:
        room = self.alphabet
        if not isinstance(room, Room):
            return {}
        tokens = list(self.outline.stays)
        return {
            robot: self.outline.graph(room.section_name, dict(zip(tokens, sections, strict=True)).__getitem__)
            for robot, sections in zip(room.robots, room.sections(tokens).T.tolist(), strict=True)
        }

    def rules(self, k: int) -> list[str]:
        """Of each machine, the state whose weight bears most on the training strings."""
        history = History([string[:RULE_READINGS] for string in self.strings()[: RULE_READINGS // SETTLED]])
        found = []
        for asked in self.family.scheme.ask(history, np.arange(min(len(history.run), RULE_READINGS))):
            for question, machine, states, bits in self.own:
                if question is asked.question and question.readable and len(asked.answer):
                    occurring = np.sort(asked.states(machine))
                    visits = occurring.searchsorted(states, "right") - occurring.searchsorted(states)
                    bearing = visits * asked.answer.mean() * bits**2 * (np.abs(bits) >= MIN_RULE_BITS)
                    if bearing[best := bearing.argmax()]:
                        when = ", ".join(question.labels(machine, states[best : best + 1])[0]) or "always"
                        how = (
                            f"{2 ** abs(bits[best]):.1f} times {'more' if bits[best] > 0 else 'less'} readily"
                        )
                        found.append((bearing[best], f"{when}: {question.name} {how}"))
        return [rule for _, rule in sorted(found, reverse=True)[:k]]

    def __and__(self, other: Concept) -> Concept:
        """The product: each answer has the geometric mean of its odds in the two."""
        if not isinstance(other, WeightedConcept):
            return other & self
        halves = defaultdict(list)
        for weights in (*self.own, *other.own):
            halves[weights.question, weights.machine].append(weights)
        own = []
        for (question, machine), both in halves.items():
            states, state = np.unique(
                np.concatenate([weights.states for weights in both]), return_inverse=True
            )
            bits = np.bincount(state, np.concatenate([weights.bits for weights in both])) / 2
            own.append(Weights(question, machine, states, bits))
        usual = Usual(*map(max, self.usual, other.usual))
        model_bits = self.model_bits + other.model_bits

        def strings() -> list[Ints]:
            pairs = zip(self.strings(), other.strings(), strict=False)
            return [string for pair in islice(pairs, RULE_READINGS // SETTLED) for string in pair]

        return WeightedConcept(
            self.family,
            own,
            self.haunts & other.haunts,
            usual,
            model_bits,
            0.0,
            cache(strings),
            (self, other),
        )

    def __or__(self, other: Concept) -> Concept:
        return Union([self, *other.alternatives()])


class Union(Concept):
    """A new start state, with an empty arc to each alternative."""

    def __init__(self, options: Sequence[Concept]) -> None:
        self._options = list(dict.fromkeys(options))
        _check_size(len(self._options))
        self.model_bits = sum(option.model_bits for option in self._options)
        self.alphabet, self.data_bits = options[0].alphabet, 0.0
        self.ceiling = max(option.ceiling for option in self._options)

    def alternatives(self) -> Sequence[Concept]:
        return self._options

    def coder(self, concepts: Sequence[Concept]) -> Coder:
        return self._options[0].coder(concepts)

    def explains(self, bits: Floats, lengths: Ints) -> Flags:
        return np.logical_or.reduce([option.explains(bits, lengths) for option in self._options])

    def prototypes(self, k: int) -> list[Prototype]:
        strings = dict.fromkeys(found.symbols for option in self._options for found in option.prototypes(k))
        return sorted((Prototype(s, self.cost(s)) for s in strings), key=lambda found: found.bits)[:k]

    def graph(self) -> Graph:
        states, arcs = [State(0, "or", None, 0.0, start=True)], []
        part = 1 / len(self._options)
        for graph in (option.graph() for option in self._options):
            ids = {state.id: index for index, state in enumerate(graph.states, len(states))}
            states += [replace(state, id=ids[state.id], share=state.share * part) for state in graph.states]
            arcs += [
                replace(a, source=ids[a.source], target=ids[a.target], share=a.share * part)
                for a in graph.arcs
            ]
            for usual in sorted(graph.states, key=lambda state: -state.share)[:1]:
                arcs.append(Arc(0, ids[usual.id], None, "ε", part, 0.0))
        return Graph(states, arcs)

    def __and__(self, other: Concept) -> Concept:
        _check_size(len(self._options) * len(other.alternatives()))
        return Union([left & right for left in self._options for right in other.alternatives()])

    def __or__(self, other: Concept) -> Concept:
        return Union([*self._options, *other.alternatives()])


def _check_size(alternatives: int) -> None:
    if alternatives > MAX_ALTERNATIVES:
        raise InputError(
            f"the concept would have {alternatives} alternatives; the limit is {MAX_ALTERNATIVES}"
        )

"""Concepts that are products of weighted machines, and their `and` and `or`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np

from lab_common.errors import InputError
from mdl_learner.measures.source import Floats, Source, String
from mdl_learner.recognition.alphabet import string_of
from mdl_learner.recognition.concept import Concept, Prototype, Reason
from mdl_learner.recognition.graph import Graph, Transitions
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet, Window
from mdl_learner.weighted import graphs, words
from mdl_learner.weighted.code import Product, WeightedCoder
from mdl_learner.weighted.machine import SHOWN, Machine

MAX_ALTERNATIVES = 64
SPOKEN = 24  # machines of a behaviour, among which its sentences are sought
EXCERPTS = 200  # of each behaviour, among which its prototypes are sought and its sentences are counted


@dataclass(eq=False)
class Family:
    """What the concepts of one model have in common."""

    alphabet: Alphabet
    source: Source
    training: Training
    shared: Sequence[Machine]  # behaviours in general; a concept's own machines say how it differs
    members: dict[str, "Behaviour"] = field(default_factory=dict)

    @property
    def motion(self) -> bool:
        return self.source.kind == "motion"

    def string(self, window: Window) -> String:
        return string_of(window, self.alphabet, self.motion)

    @cached_property
    def excerpts(self) -> dict[str, list[Window]]:
        readings = self.source.pieces[1] * 2 // (5 if self.motion else 3)
        return self.training.excerpts(readings, EXCERPTS, self.motion)

    @cached_property
    def excerpt_bits(self) -> dict[str, Floats]:
        """What each behaviour's excerpts cost as each member."""
        members = list(self.members.values())
        coder = members[0].coder(members)
        return {name: coder.strings(list(map(self.string, own))) for name, own in self.excerpts.items()}

    @cached_property
    def agreement(self) -> float:
        """The share of the excerpts on which the machines that are shown give the whole model's answer."""
        leading = [b.product._replace(machines=b.product.machines[:SHOWN]) for b in self.members.values()]
        coder = WeightedCoder(self.source, (), leading, list(np.arange(len(leading))[:, None]))
        partial = coder.strings([self.string(window) for own in self.excerpts.values() for window in own])
        return float(
            np.mean(partial.argmin(axis=1) == np.vstack([*self.excerpt_bits.values()]).argmin(axis=1))
        )


class WeightedConcept(Concept):
    family: Family
    factors: Sequence["Behaviour"]  # of which it is the `and`; a learned behaviour is its own only one

    def string(self, given: object) -> String:
        return string_of(given, self.alphabet, self.family.motion)

    def coder(self, concepts: Sequence["WeightedConcept"]) -> WeightedCoder:
        used = list(dict.fromkeys(factor for concept in concepts for factor in concept.factors))
        members = [np.array([used.index(factor) for factor in concept.factors]) for concept in concepts]
        family, products = self.family, [behaviour.product for behaviour in used]
        return WeightedCoder(family.source, family.shared, products, members, family.training.bout)

    def prototypes(self, k: int) -> list[Prototype]:
        """Training excerpts that are good examples by the widest margins, from different recordings first."""
        family, own = self.family, {factor.name for factor in self.factors}
        inside = np.array([name in own for name in family.members])
        windows = [window for name in sorted(own) for window in family.excerpts[name]]
        costs = np.concatenate([family.excerpt_bits[name] for name in sorted(own)])
        bits = costs[:, inside].max(axis=1) - np.log2(len(own))
        rivals = costs if len(own) > 1 else costs[:, ~inside]
        margin = rivals.min(axis=1) - bits if rivals.size else 1 / (1 + np.abs(bits - np.median(bits)))
        ranked = [index for index in np.argsort(-margin).tolist() if margin[index] > 0]
        firsts = {windows[index].recording: index for index in reversed(ranked)}
        varied = sorted(ranked, key=lambda index: index not in firsts.values())
        distinct = {family.string(windows[index]).tobytes(): index for index in varied}
        found = [
            Prototype(
                tuple(windows[i].symbols.tolist()), float(bits[i]), windows[i].positions, windows[i].place
            )
            for i in islice(distinct.values(), k)
        ]
        return sorted(found, key=lambda prototype: prototype.bits)

    def reasons(self, string: String, rival: "WeightedConcept") -> Iterator[Reason]:
        ours, theirs = (max(each.factors, key=lambda factor: factor.cost(string)) for each in (self, rival))
        saved = {machine[:2]: machine.bits for machine in theirs.product.machines}
        for structure, role, bits in ours.product.machines:
            saved[structure, role] = saved.get((structure, role), 0) - bits
        return words.reasons(self.family.source, [Machine(*key, bits) for key, bits in saved.items()], string)

    def __and__(self, other: Concept) -> Concept:
        return (
            Intersection([*self.factors, *other.factors])
            if isinstance(other, WeightedConcept)
            else other & self
        )

    def __or__(self, other: Concept) -> Concept:
        return Union([self, *other.alternatives()])


class Behaviour(WeightedConcept):
    """A concept that was learned. Its machines come the weightiest first."""

    def __init__(
        self, family: Family, name: str, product: Product, model_bits: float, data_bits: float
    ) -> None:
        self.family, self.name, self.product, self.factors = family, name, product, [self]
        self.alphabet, self.model_bits, self.data_bits = family.alphabet, model_bits, data_bits
        family.members[name] = self

    def rules(self, k: int) -> list[str]:
        family = self.family
        others = [
            own[:: len(family.excerpts) // 4 + 1]
            for name, own in family.excerpts.items()
            if name != self.name
        ]
        strings = (list(map(family.string, some)) for some in (family.excerpts[self.name], chain(*others)))
        return list(islice(words.sentences(family.source, self.product.machines[:SPOKEN], *strings), k))

    def tables(self, max_arcs: int | None = None) -> list[Transitions]:
        return [
            graphs.table(self.family.source, machine, max_arcs) for machine in self.product.machines[:SHOWN]
        ]

    def shown(self) -> str:
        machines, rate, prior = self.product
        flat = f"Each reading also costs {rate:.2f} bits, and each window {prior:.2f}."
        if len(machines) <= SHOWN:
            return f"These are all its machines. {flat}"
        return (
            f"These are the weightiest {SHOWN} of its {len(machines)} machines. {flat} "
            f"With only these of each behaviour, {self.family.agreement:.0%} of the training excerpts "
            "get the whole model's answer."
        )

    def parts(self) -> dict[str, Graph]:
        source = self.family.source
        return {graphs.title(source, m): graphs.graph(source, m) for m in self.product.machines}

    def graph(self) -> Graph:
        source, machines = self.family.source, self.product.machines
        return graphs.graph(source, machines[0]) if machines else Graph([], [])


class Intersection(WeightedConcept):
    """A string must pass every factor, so it costs what the dearest one charges."""

    def __init__(self, factors: Sequence[Behaviour]) -> None:
        self.factors, self.family = list(dict.fromkeys(factors)), factors[0].family
        self.alphabet, self.data_bits = self.family.alphabet, 0.0
        self.model_bits = sum(factor.model_bits for factor in self.factors)

    def tables(self, max_arcs: int | None = None) -> list[Transitions]:
        return [replace(t, title=f"{f.name}: {t.title}") for f in self.factors for t in f.tables(max_arcs)]

    def shown(self) -> str:
        return "These are its members' machines. The dearest member decides."

    def graph(self) -> Graph:
        return graphs.side_by_side("and", [factor.graph() for factor in self.factors])


class Union(Concept):
    """A new start state, with an empty arc to each alternative."""

    def __init__(self, options: Sequence[Concept]) -> None:
        self._options = list(dict.fromkeys(options))
        _check_size(len(self._options))
        self.model_bits = sum(option.model_bits for option in self._options)
        self.alphabet, self.data_bits = options[0].alphabet, 0.0

    def alternatives(self) -> Sequence[Concept]:
        return self._options

    def string(self, given: object) -> String:
        return self._options[0].string(given)

    def coder(self, concepts: Sequence[Concept]) -> WeightedCoder:
        return self._options[0].coder(concepts)  # type: ignore[return-value]

    def prototypes(self, k: int) -> list[Prototype]:
        in_turn = chain.from_iterable(zip_longest(*(option.prototypes(k) for option in self._options)))
        found = (p._replace(bits=self.cost(p)) for p in islice(filter(None, in_turn), k))
        return sorted(found, key=lambda prototype: prototype.bits)

    def tables(self, max_arcs: int | None = None) -> list[Transitions]:
        numbered = enumerate((option.tables(max_arcs) for option in self._options), 1)
        return [replace(t, title=f"alternative {n}: {t.title}") for n, tables in numbered for t in tables]

    def shown(self) -> str:
        return "These are its members' machines. The cheapest alternative decides."

    def graph(self) -> Graph:
        return graphs.side_by_side("or", [option.graph() for option in self._options])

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

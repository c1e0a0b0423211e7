"""The paper's automata behind the concept interface."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.paper.automaton import MAX_PRODUCT_ARCS, Automaton, Frontier
from mdl_learner.recognition.alphabet import alphabet_size, string_of, symbol_name
from mdl_learner.recognition.concept import (
    Bits,
    Concept,
    Induced,
    Progress,
    Prototype,
    Reason,
    Symbols,
    number,
)
from mdl_learner.recognition.graph import Arc, Graph, State
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet

RESTART_BITS = 16.0  # in a stream, for a reading that no parse allows
BLOCK = 4096


class PaperConcept(Concept):
    def __init__(self, automaton: Automaton, alphabet: Alphabet, data_bits: float = 0.0) -> None:
        self.automaton, self.alphabet = automaton, alphabet
        self.model_bits = automaton.size(alphabet_size(alphabet))
        self.data_bits = data_bits
        self.ceiling = math.log2(alphabet_size(alphabet) + 1)

    def coder(self, concepts: Sequence["PaperConcept"]) -> "PaperCoder":
        return PaperCoder([concept.automaton for concept in concepts])

    def string(self, given: object) -> Symbols:
        return string_of(given, self.alphabet, motion=False)

    def reasons(self, string: Symbols, rival: "PaperConcept") -> Iterable[Reason]:
        """Each kind of move and stay, with what it saves in a stream."""
        saved = np.concatenate(
            [bits[:, 1] - bits[:, 0] for bits in self.coder([self, rival]).readings(string)]
        )
        steps = np.concatenate([[0], string[:-1] + 1], dtype=np.int64) << 32 | string
        pairs, pair = np.unique(steps, return_inverse=True)
        totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
        for both, *total in zip(pairs.tolist(), np.bincount(pair), np.bincount(pair, saved), strict=True):
            totals[_step_in_words(self.alphabet, (both >> 32) - 1, both & 0xFFFFFFFF)] += total
        return [Reason(text, int(count), float(bits)) for text, (count, bits) in totals.items()]

    def prototypes(self, k: int) -> list[Prototype]:
        found: list[Any] = self.automaton.prototypes(k + 1)
        return [Prototype(symbols, bits) for symbols, bits in found if symbols][:k]

    def graph(self) -> Graph:
        """The paper's code takes all arcs out of a state to be equally likely."""
        machine = self.automaton
        ids = {state: index for index, state in enumerate(machine.states)}
        arcs: list[Any] = list(machine.ordered_arcs)
        entering = Counter(target for _, _, target in arcs)
        symbols: dict[Any, int | None] = {}
        for _, symbol, target in arcs:
            symbols[target] = symbol if symbols.get(target, symbol) == symbol else None
        states = [
            State(
                i,
                str(i),
                symbols.get(s),
                entering[s] / max(1, len(arcs)),
                s in machine.starts,
                s in machine.finals,
            )
            for s, i in ids.items()
        ]
        drawn = []
        for source, symbol, target in arcs:
            chance, name = 2 ** -machine.price[source], symbol_name(self.alphabet, symbol)
            share = chance * states[ids[source]].share
            drawn.append(Arc(ids[source], ids[target], symbol, name, chance, share, machine.price[source]))
        return Graph(states, drawn)

    def __and__(self, other: "PaperConcept") -> "PaperConcept":
        return PaperConcept(self.automaton & other.automaton, self.alphabet)

    def __or__(self, other: "PaperConcept") -> "PaperConcept":
        if len(self.automaton.arcs) + len(other.automaton.arcs) > MAX_PRODUCT_ARCS:
            raise InputError(f"the union has more than the limit of {MAX_PRODUCT_ARCS:,} arcs")
        return PaperConcept(self.automaton | other.automaton, self.alphabet)


class PaperCoder:
    """A whole string costs what the paper says. A stream may start anywhere, and restarts where it fails."""

    memory = 16

    def __init__(self, automata: Sequence[Automaton]) -> None:
        self._automata = automata

    def strings(self, strings: Sequence[Symbols]) -> Bits:
        bits = [[automaton.cost(string.tolist()) for automaton in self._automata] for string in strings]
        return np.array(bits).reshape(len(strings), len(self._automata))

    def readings(self, string: Symbols, first: int = 0) -> Iterator[Bits]:
        streams = [_stream(automaton, string) for automaton in self._automata]
        rows = islice(zip(*streams, strict=True), first, None)
        while block := list(islice(rows, BLOCK)):
            yield np.array(block)

    def streams(self, strings: Sequence[Symbols]) -> Iterator[Iterable[Bits]]:
        return map(self.readings, strings)


def _step_in_words(alphabet: Alphabet, before: int, after: int) -> str:
    if before < 0:
        return f"starts in {symbol_name(alphabet, after)}"
    if before == after:
        return f"stays in {symbol_name(alphabet, after)}"
    if not isinstance(alphabet, Room):
        return f"moves from {symbol_name(alphabet, before)} to {symbol_name(alphabet, after)}"
    name = alphabet.section_name
    places = zip(alphabet.robots, *alphabet.sections([before, after]).tolist(), strict=True)
    return " as ".join(f"{robot} moves from {name(a)} to {name(b)}" for robot, a, b in places if a != b)


def _stream(automaton: Automaton, string: Symbols) -> Iterator[float]:
    anywhere: Frontier = dict.fromkeys(automaton.states, 0.0)
    frontier, spent = anywhere, 0.0
    for symbol in map(int, string):
        if frontier := automaton.step(frontier, symbol):
            before, spent = spent, min(frontier.values())
            yield min(spent - before, RESTART_BITS)
        else:
            frontier, spent = anywhere, 0.0
            yield RESTART_BITS


def induce(training: Training, alphabet: Alphabet, motion: bool, progress: Progress) -> Induced:
    from mdl_learner.paper import search

    concepts: dict[str, PaperConcept] = {}
    for name in training.behaviours:
        progress(len(concepts), len(training.behaviours))
        strings = [string.tolist() for string in training.strings(name)]
        try:
            automaton = search.induce(strings, alphabet_size(alphabet))
        except InputError as error:
            raise InputError(f"behaviour {name!r}: {error}") from None
        concepts[name] = PaperConcept(automaton, alphabet, sum(map(automaton.cost, strings)))
    return Induced(concepts, {})


def to_json(concepts: Mapping[str, PaperConcept]) -> dict[str, Any]:
    behaviours = {}
    for name, concept in concepts.items():
        machine: Any = concept.automaton
        behaviours[name] = {
            "data_bits": round(concept.data_bits, 2),
            "starts": sorted(machine.starts),
            "finals": sorted(machine.finals),
            "arcs": [list(arc) for arc in machine.ordered_arcs],
        }
    return {"behaviours": behaviours}


def from_json(stored: Any, training: Training, alphabet: Alphabet) -> dict[str, PaperConcept]:
    concepts = {}
    for name, entry in stored["behaviours"].items():
        automaton = Automaton(entry["arcs"], entry["starts"], entry["finals"])
        if not all(type(state) is int for state in automaton.states):
            raise ValueError(f"a state of {name!r} is not a whole number")
        if not all(
            type(symbol) is int and 0 <= symbol < alphabet_size(alphabet) for _, symbol, _ in automaton.arcs
        ):
            raise ValueError(f"an arc of {name!r} reads a symbol outside the alphabet")
        concepts[name] = PaperConcept(automaton, alphabet, number(entry["data_bits"], "data_bits"))
    return concepts

"""The training strings, with their symbols numbered, and the two machines that the search starts from."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lab_common.errors import InputError
from mdl_learner.paper.automaton import EMPTY, Automaton, Symbol

MAX_SYMBOLS = 40_000  # in the different strings of one concept: over two hours at 5 Hz


class Sample:
    def __init__(self, strings: Iterable[Iterable[Symbol]], alphabet_size: int | None) -> None:
        number: dict[Symbol, int] = {}
        self.counts = Counter(tuple(number.setdefault(s, len(number)) for s in string) for string in strings)
        self.symbols = list(number)
        self.alphabet_size = len(number) if alphabet_size is None else alphabet_size
        self.length = sum(map(len, self.counts))
        if not self.counts:
            raise InputError("no strings to learn from")
        if EMPTY in number:
            raise InputError("None cannot be a symbol: it marks an empty arc")
        if self.alphabet_size < len(number):
            raise InputError(
                f"alphabet_size is {alphabet_size}, but there are {len(number)} different symbols"
            )
        if self.length > MAX_SYMBOLS:
            raise InputError(
                f"{self.length:,} symbols for one concept; the paper's search has a limit of {MAX_SYMBOLS:,}"
            )
        # The same strings end to end, for compiled code.
        self.text = np.array([symbol for string in self.counts for symbol in string], np.int64)
        self.ends = np.cumsum([len(string) for string in self.counts])
        self.weights = np.array(list(self.counts.values()), np.float64)

    def total(self, machine: Automaton) -> float:
        """What the search minimises: size(M) plus enc(string, M) for every string."""
        parses = sum(times * machine.cost(string) for string, times in self.counts.items())
        return machine.size(self.alphabet_size) + parses

    def prefix_tree(self) -> Automaton:
        """One state for each prefix, numbered in order of first appearance."""
        child: dict[tuple[int, int], int] = {}
        finals = []
        for string in self.counts:
            state = 0
            for symbol in string:
                state = child.setdefault((state, symbol), len(child) + 1)
            finals.append(state)
        return Automaton(
            ((source, symbol, target) for (source, symbol), target in child.items()), [0], finals
        )

    def symbol_machine(self) -> Automaton:
        """The prefix tree with all states merged that the same symbol enters."""
        paths = [(0, *(symbol + 1 for symbol in string)) for string in self.counts]
        arcs = ((path[i], path[i + 1] - 1, path[i + 1]) for path in paths for i in range(len(path) - 1))
        return Automaton(arcs, [0], (path[-1] for path in paths))

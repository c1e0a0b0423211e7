"""The interface that both methods offer. Classifying, segmenting, storing and drawing see nothing else."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.recognition.alphabet import checked
from mdl_learner.recognition.graph import Graph
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet

Symbols = NDArray[np.integer[Any]]
Bits = NDArray[np.floating[Any]]
Progress = Callable[[float, float], None]
String = TypeVar("String", contravariant=True)

METHODS = {"weighted": "mdl_learner.weighted.method", "paper": "mdl_learner.recognition.paper"}


class Prototype(NamedTuple):
    symbols: tuple[int, ...]
    bits: float


class Coder(Protocol):
    """Several concepts of one method, costed together."""

    memory: int  # readings of the past that the cost of a reading may depend on

    def strings(self, strings: Sequence[Symbols]) -> Bits:
        """Shaped (strings, concepts); infinite outside a concept's language."""

    def readings(self, string: Symbols, first: int = 0) -> Iterator[Bits]:
        """The finite cost of each reading from `first` on, in blocks shaped (readings, concepts)."""

    def streams(self, strings: Sequence[Symbols]) -> Iterator[Iterable[Bits]]:
        """The `readings` of each string in turn."""


class Concept(ABC):
    """An automaton that gives each string a cost in bits."""

    alphabet: Alphabet
    model_bits: float  # to describe the automaton
    data_bits: float  # to describe its training strings with it
    ceiling: float  # bits a reading; a stream that costs more for long is something else

    def cost(self, string: Symbols | Sequence[int]) -> float:
        options = self.alternatives()
        bits = options[0].coder(options).strings([checked(string, self.alphabet)])
        return float(bits.min()) + math.log2(len(options))

    def alternatives(self) -> Sequence["Concept"]:
        """The concepts of which this is the `or`. A string costs their cheapest, plus the choice of it."""
        return (self,)

    def parts(self) -> dict[str, Graph]:
        """The machine of each robot, where the concept is their product."""
        return {}

    def rules(self, k: int) -> list[str]:
        """In words, the k states that most set the concept apart from the others."""
        return []

    @abstractmethod
    def coder(self, concepts: Sequence[Any]) -> Coder:
        """A coder for alternatives from the same model as this one."""

    @abstractmethod
    def explains(self, bits: Bits, lengths: Symbols) -> NDArray[np.bool_]:
        """Whether strings of these costs and lengths could be this behaviour at all."""

    @abstractmethod
    def prototypes(self, k: int) -> list[Prototype]:
        """The k most typical strings, cheapest first."""

    @abstractmethod
    def graph(self) -> Graph: ...

    @abstractmethod
    def __and__(self, other: Any) -> "Concept": ...

    @abstractmethod
    def __or__(self, other: Any) -> "Concept": ...


class Induced(NamedTuple):
    concepts: Mapping[str, Concept]
    temperature: float = 1.0  # bits are divided by this before they become probabilities
    doubted: Sequence[int] = ()  # the training strings that were set aside as mislabelled


class Method(Protocol):
    def induce(self, training: Training, alphabet: Alphabet, progress: Progress) -> Induced: ...

    def to_json(self, concepts: Mapping[str, Any]) -> dict[str, Any]: ...

    def from_json(self, stored: Any, training: Training, alphabet: Alphabet) -> Mapping[str, Concept]: ...


class Costed(Protocol[String]):
    def cost(self, string: String) -> float: ...


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"no method is called {name!r:.60}; choose from {', '.join(METHODS)}")
    return import_module(METHODS[name])


def is_good_example(string: String, concept: Costed[String], concepts: Iterable[Costed[String]]) -> bool:
    """The paper's test: the string is in the concept's language, and no other concept codes it cheaper."""
    bits = concept.cost(string)
    return bits < math.inf and all(bits <= other.cost(string) + 1e-9 for other in concepts)

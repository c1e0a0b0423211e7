"""The interface that both methods offer. Classifying, segmenting, storing and drawing see nothing else."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lab_common.errors import InputError
from mdl_learner.measures.source import String
from mdl_learner.recognition.graph import Graph, Transitions
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet, Window

Symbols = NDArray[np.integer[Any]]
Bits = NDArray[np.floating[Any]]
Progress = Callable[[float, float], None]
Given = TypeVar("Given", contravariant=True)

METHODS = {"weighted": "mdl_learner.weighted.method", "paper": "mdl_learner.recognition.paper"}


class Prototype(NamedTuple):
    symbols: tuple[int, ...]
    bits: float
    positions: NDArray[np.float64] | None = None  # of an excerpt, if the model reads motion
    place: str = ""  # where a person finds the excerpt


@dataclass(frozen=True)
class Reason:
    text: str
    count: int  # readings, on average over the robots that it is about
    bits: float  # saved against the rival


class Coder(Protocol):
    """Several concepts of one method, costed together."""

    memory: int  # readings of the past that the cost of a reading may depend on

    def strings(self, strings: Sequence[String]) -> Bits:
        """Shaped (strings, concepts); infinite outside a concept's language."""

    def readings(self, string: String, first: int = 0) -> Iterator[Bits]:
        """What each reading from `first` on costs in a stream, in blocks shaped (readings, concepts)."""

    def streams(self, strings: Sequence[String]) -> Iterator[Iterable[Bits]]:
        """The `readings` of each string in turn."""


class Concept(ABC):
    """An automaton that gives each string a cost in bits."""

    alphabet: Alphabet
    model_bits: float  # to describe the automaton
    data_bits: float  # to describe its training strings with it; if weighted, their labels
    ceiling = math.inf  # bits a reading; a stream that costs more for long is something else

    def cost(self, string: object) -> float:
        options = self.alternatives()
        bits = options[0].coder(options).strings([self.string(string)])
        return float(bits.min()) + math.log2(len(options))

    def alternatives(self) -> Sequence["Concept"]:
        """The concepts of which this is the `or`. A string costs their cheapest, plus the choice of it."""
        return (self,)

    def parts(self) -> dict[str, Graph]:
        """Its machines by title, the weightiest first, where the concept is their product."""
        return {}

    def tables(self, max_arcs: int | None = None) -> list[Transitions]:
        """Its weightiest machines, where it is their product, with up to so many arcs of each."""
        return []

    def shown(self) -> str:
        """How the `tables` stand to the whole concept."""
        return ""

    def rules(self, k: int) -> list[str]:
        """In words, k things that set the concept apart from the others."""
        return []

    @abstractmethod
    def coder(self, concepts: Sequence[Any]) -> Coder:
        """A coder for alternatives from the same model as this one."""

    @abstractmethod
    def string(self, given: object) -> String:
        """A window, a track or some symbols, checked and in the form that the coder takes."""

    def reasons(self, string: String, rival: Any) -> Iterable[Reason]:
        """Where an alternative saves and loses bits against another. They need not account for all."""
        return ()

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
    doubted: Mapping[Window, str]  # the training windows that were set aside, and why


class Method(Protocol):
    def induce(self, training: Training, alphabet: Alphabet, motion: bool, progress: Progress) -> Induced: ...

    def to_json(self, concepts: Mapping[str, Any]) -> dict[str, Any]: ...

    def from_json(self, stored: Any, training: Training, alphabet: Alphabet) -> Mapping[str, Concept]: ...


class Costed(Protocol[Given]):
    def cost(self, string: Given) -> float: ...


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"no method is called {name!r:.60}; choose from {', '.join(METHODS)}")
    return import_module(METHODS[name])


def number(value: Any, what: str, low: float = 0, high: float = 1e15) -> float:
    """A stored number, or a ValueError."""
    if type(value) not in (int, float) or not low <= value <= high:
        raise ValueError(f"{what} is {value!r:.40}, not a number from {low:g} to {high:g}")
    return float(value)


def is_good_example(string: Given, concept: Costed[Given], concepts: Iterable[Costed[Given]]) -> bool:
    """The paper's test: the string is in the concept's language, and no other concept codes it cheaper."""
    bits = concept.cost(string)
    return bits < math.inf and all(bits <= other.cost(string) + 1e-9 for other in concepts)

"""The code that weighted machines define: the bits of each reading, and of each window, as each concept."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mdl_learner.measures.source import Floats, Ints, Source, String, Structure, Timeline, batches
from mdl_learner.weighted.machine import Machine, discount

CHUNK = 16_384  # readings whose symbols are worked out at once
CACHED = 200_000  # weights that are added up at once, few enough to stay in the processor's cache
STREAM_READINGS = 30  # in a stream, a reading counts as it does in a window of this length
BOUTS = (20, 200)  # readings; where behaviours last less than the longer, each reading counts for more


class Product(NamedTuple):
    """Machines that all read the same string, so that their bits add up."""

    machines: Sequence[Machine]
    rate: float = 0.0  # bits for every reading
    prior: float = 0.0  # bits for a window


class WeightedCoder:
    """Codes with several concepts at once. A concept is one of the products, or the `and` of several."""

    def __init__(
        self,
        source: Source,
        shared: Sequence[Machine],
        products: Sequence[Product],
        concepts: Sequence[Ints],
        bout: float = math.inf,
    ) -> None:
        """`bout` is the readings for which a behaviour usually lasts."""
        self.memory, self._source = source.memory, source
        lasts = float(np.clip(bout, *BOUTS))
        self._in_stream = np.float32(discount(STREAM_READINGS) * BOUTS[1] / lasts)
        self._ending = np.float32(discount(lasts))  # of a final weight at each reading, beside the arcs
        self._members = np.concatenate(concepts)
        self._sizes = np.array([len(members) for members in concepts])
        self._rates = np.array([product.rate for product in products], np.float32)
        self._priors = np.array([product.prior for product in products])
        self._stream_priors = (self._priors * (bout < math.inf)).astype(np.float32)
        owned = [(slice(None), machine) for machine in shared]
        owned += [(slice(i, i + 1), machine) for i, own in enumerate(products) for machine in own.machines]
        self._arcs, self._finals = (
            _Tables(source, [pair for pair in owned if pair[1].structure.final == final], len(products))
            for final in (False, True)
        )

    def strings(self, strings: Sequence[String]) -> Floats:
        """The dearest member decides an `and`, less the bits of saying which that is."""
        bits = np.zeros((len(strings), len(self._rates)))
        for batch in batches(strings, CHUNK):
            for timeline, symbols, readings in self._chunks(strings[batch]):
                arcs = self._arcs.bits(symbols, timeline, readings) + self._rates
                bits[batch] += np.add.reduceat(arcs, timeline.starts)
            bits[batch] *= discount(np.array([[len(string)] for string in strings[batch]]))
            bits[batch] += self._finals.bits(symbols, timeline, timeline.lasts)
        return self._joined(bits + self._priors) - np.log2(self._sizes)

    def readings(self, string: String, first: int = 0) -> Iterator[Floats]:
        return (self._streamed(*chunk) for chunk in self._chunks([string], first))

    def streams(self, strings: Sequence[String]) -> Iterator[Iterable[Floats]]:
        for batch in batches(strings, CHUNK):
            if len(strings[batch]) == 1:
                yield self.readings(strings[batch.start])
            else:
                (chunk,) = self._chunks(strings[batch])
                yield from ([bits] for bits in np.split(self._streamed(*chunk), chunk[0].starts[1:]))

    def _chunks(
        self, batch: Sequence[String], first: int = 0
    ) -> Iterator[tuple[Timeline, dict[str, Ints], Ints]]:
        """A batch's symbols, and which readings are new. Only a lone string comes in several chunks."""
        for start in range(first, len(batch[0]), CHUNK):
            known = min(start, self.memory)
            parts = [string[start - known : start + CHUNK] for string in batch]
            timeline = Timeline(parts)
            names = self._arcs.measures | self._finals.measures
            yield timeline, self._source.symbols(parts, names, timeline), timeline.now[known:]

    def _streamed(self, timeline: Timeline, symbols: dict[str, Ints], readings: Ints) -> Floats:
        """In a stream any reading may be a bout's last, so each has a share of the final weights."""
        arcs, finals = (tables.bits(symbols, timeline, readings) for tables in (self._arcs, self._finals))
        bits = arcs + self._rates + (finals + self._stream_priors) * self._ending
        return self._joined(bits) * self._in_stream

    def _joined(self, bits: Floats) -> Floats:
        members = bits[:, self._members]
        if len(self._members) == len(self._sizes):
            return members
        return np.maximum.reduceat(members, np.cumsum(self._sizes) - self._sizes, axis=1)


class _Tables:
    """Machines laid out for looking up together: a row of weights for each arc of each subject's copy."""

    def __init__(self, source: Source, machines: Sequence[tuple[slice, Machine]], products: int) -> None:
        copies: dict[tuple[Structure, int], Floats] = {}
        for owners, (structure, role, bits) in machines:
            for subject in source.roles[role]:
                if (structure, subject) not in copies:  # its first row is for a reading with no arc
                    copies[structure, subject] = np.zeros((1 + bits.size, products), np.float32)
                copies[structure, subject][1:, owners] += bits.reshape(-1, 1)
        order = sorted(copies, key=lambda copy: -len(copy[0].state))
        self._weights = np.concatenate([np.zeros((1, products), np.float32), *map(copies.get, order)])  # type: ignore[arg-type]
        self._firsts = 2 + np.cumsum([0, *(len(copies[copy]) for copy in order)], dtype=np.int32)[:-1, None]
        self.measures = dict.fromkeys(name for structure, _ in order for name in structure.measures)
        subjects = max(map(max, source.roles.values())) + 1
        row = {name: subjects * index for index, name in enumerate(self.measures)}
        self._reads = np.array([row[structure.reads] + subject for structure, subject in order], np.intp)
        self._states = []  # for each place in a state from the last, the copies that have one: rows, strides
        for place in range(1, 1 + max((len(structure.state) for structure, _ in order), default=0)):
            having = [copy for copy in order if len(copy[0].state) >= place]
            rows = [row[structure.state[-place]] + subject for structure, subject in having]
            strides = [[math.prod(source.shape(structure)[-place:])] for structure, _ in having]
            self._states.append((np.array(rows), np.array(strides, np.int32)))

    def bits(self, symbols: dict[str, Ints], timeline: Timeline, readings: Ints) -> Floats:
        """Shaped (readings, products)."""
        bits = np.zeros((len(readings), self._weights.shape[1]), np.float32)
        if not self.measures:
            return bits
        stacked = np.concatenate([symbols[name] for name in self.measures])
        now, before = (each.take(readings, axis=1) for each in (stacked, timeline.previous(stacked)))
        arcs = now[self._reads].astype(np.int32)
        for rows, strides in self._states:
            arcs[: len(rows)] += before[rows] * strides
        np.maximum(arcs, -1, out=arcs)
        arcs += self._firsts
        step = max(1, CACHED // (len(arcs) * bits.shape[1]))
        for first in range(0, len(readings), step):
            self._weights.take(arcs[:, first : first + step], axis=0).sum(
                axis=0, out=bits[first : first + step]
            )
        return bits

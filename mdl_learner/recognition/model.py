"""A model: one concept for each behaviour, and how it is learned, extended and combined."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import numpy as np

import mdl_learner.recognition.storage as storage
from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.measures.profiles import spans
from mdl_learner.measures.source import String
from mdl_learner.recognition.alarm import novel_stretches
from mdl_learner.recognition.alphabet import describe, is_track, string_of, within
from mdl_learner.recognition.concept import Bits, Coder, Concept, Progress, method_named
from mdl_learner.recognition.graph import PAPER_LEGEND, WEIGHTED_LEGEND
from mdl_learner.recognition.novelty import Novelty
from mdl_learner.recognition.stays import runs_of
from mdl_learner.recognition.training import MAX_BEHAVIOURS, Training
from mdl_learner.recordings import UNKNOWN, Alphabet, Window, behaviour_key

CONNECTIVES = {"and": operator.and_, "or": operator.or_}
SENTENCES = 4  # that are said of a behaviour
INPUTS = ("motion", "tokens")
IDLE = "the token has not changed for longer than in any training"
OUTSIDE = "no behaviour explains the recent tokens"
MAX_SURPRISE = 3.0  # bits by which one reading can speak for `unknown`, so that a glitch does not


@dataclass(frozen=True)
class Definition:
    """A concept made of others."""

    name: str
    connective: str
    members: tuple[str, ...]
    replaces: bool = False  # the members are no longer answers of their own


@dataclass(frozen=True, eq=False)
class Model:
    alphabet: Alphabet
    method: str
    training: Training
    learned: Mapping[str, Concept]
    motion: bool = False  # it reads positions, not symbols
    definitions: tuple[Definition, ...] = ()
    notes: tuple[str, ...] = ()  # what the user should know about the learning; not stored
    doubted: Mapping[str, str] = field(default_factory=dict)  # the notes about single windows, by place
    concepts: dict[str, Concept] = field(init=False)

    def __post_init__(self) -> None:
        concepts = dict(self.learned)
        taken = {UNKNOWN, "", *map(behaviour_key, concepts)}
        if len(concepts) + len(self.definitions) > MAX_BEHAVIOURS:
            raise InputError(f"more than the limit of {MAX_BEHAVIOURS} concepts")
        for definition in self.definitions:
            if behaviour_key(definition.name) in taken:
                raise InputError(f"the name {definition.name!r:.60} is taken; choose another")
            taken.add(behaviour_key(definition.name))
            members = [concepts[member] for member in definition.members]
            concepts[definition.name] = reduce(CONNECTIVES[definition.connective], members)
            for member in definition.members if definition.replaces else ():
                del concepts[member]
        object.__setattr__(self, "concepts", concepts)

    @staticmethod
    def load(path: Path | str) -> "Model":
        return storage.load(Path(path), _from_json)

    def save(self, path: Path | str) -> None:
        storage.save({**self.to_json(), "training": self.training.to_json()}, Path(path))

    def to_json(self) -> dict[str, Any]:
        """All of the model but what it was taught."""
        return {
            "method": self.method,
            **storage.alphabet_to_json(self.alphabet),
            **method_named(self.method).to_json(self.learned),
            "combined": [asdict(definition) for definition in self.definitions],
        }

    def to_svg(self, names: Sequence[str] | None = None, max_arcs: int | None = None) -> str:
        """The sentences and automata of the named behaviours, or of all."""
        from mdl_learner.pictures.sheet import sheet  # Jinja and Graphviz are slow to load

        found = map(self.find, names or self.behaviours)
        return sheet(
            self.legend, {name: (self.concepts[name], self.sentences(name)) for name in found}, max_arcs
        )

    def _repr_svg_(self) -> str:
        """For notebooks."""
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.behaviours)}>"

    @property
    def legend(self) -> str:
        """How to read its automata."""
        return PAPER_LEGEND if self.method == "paper" else WEIGHTED_LEGEND

    @property
    def behaviours(self) -> tuple[str, ...]:
        return tuple(self.concepts)

    @cached_property
    def readings(self) -> dict[str, int]:
        """How many training readings stand behind each behaviour."""
        counts = dict.fromkeys(self.learned, 0)
        for window in self.training.windows:
            counts[str(window.label)] += len(window.symbols)
        for definition in self.definitions:
            counts[definition.name] = sum(counts[member] for member in definition.members)
        return {name: counts[name] for name in self.concepts}

    @cached_property
    def columns(self) -> "Columns":
        return Columns(list(self.concepts.values()))

    @cached_property
    def answers(self) -> dict[str, str]:
        """For each label's `behaviour_key`, the right answer. An `or` takes the labels that it replaced."""
        answers = {behaviour_key(name): name for name in self.learned}
        for definition in self.definitions:
            answers[behaviour_key(definition.name)] = definition.name
            if definition.replaces and definition.connective == "or":
                answers |= {key: definition.name for key in answers if answers[key] in definition.members}
        return {key: name for key, name in answers.items() if name in self.concepts}

    @cached_property
    def patience(self) -> int | None:
        """Readings in one symbol after which that is no behaviour that was taught."""
        return None if self.motion else self.training.patience()

    @cached_property
    def novelty(self) -> Novelty:
        examples = self.training.examples(self.motion)
        names = self.training.behaviours
        return Novelty(self.alphabet, names, examples.strings, examples.behaviours, examples.recordings)

    @cached_property
    def on_tokens(self) -> "Model":
        """The same behaviours, learned from the tokens that it was taught, for input with no positions."""
        if not self.motion:
            return self
        return induce(self.training, self.alphabet, self.method, False, self.definitions)

    def reading(self, positions: bool) -> "Model":
        """The model that decides about input with or without positions."""
        return self if positions else self.on_tokens

    def string(self, given: object) -> String:
        """A window, a track or some symbols, checked and in the form that the coder takes."""
        return string_of(given, self.alphabet, self.motion)

    def sentences(self, behaviour: str, k: int = SENTENCES) -> list[str]:
        """What sets a behaviour apart, in words."""
        name = self.find(behaviour)
        for definition in self.definitions:
            if definition.name == name:
                return [f"it is {f' {definition.connective} '.join(definition.members)}"]
        return self.concepts[name].rules(k)

    def idle(self, symbols: String) -> list[tuple[int, int]]:
        """The start and end of each stay that outlasts the model's patience."""
        if self.patience is None or len(symbols) <= self.patience:
            return []
        lengths = runs_of(symbols)[1]
        ends, long = lengths.cumsum(), lengths > self.patience
        return list(zip((ends - lengths)[long].tolist(), ends[long].tolist(), strict=True))

    def is_idle(self, symbols: String) -> bool:
        return 2 * sum(end - start for start, end in self.idle(symbols)) > len(symbols)

    def unknown_stretches(self, runs: Sequence[String]) -> list[list[list[int]]]:
        """For each run, the start and end of each stretch that is novel or idle."""
        found = []
        for run, novel in zip(runs, novel_stretches(self.novelty, runs), strict=True):
            unknown = np.zeros(len(run), bool)
            for start, end in (*novel, *self.idle(run)):
                unknown[start:end] = True
            found.append(spans(unknown))
        return found

    def why_unknown(self, given: object) -> str:
        """How a window, a track or some symbols differ from what was taught, in words."""
        model = self.reading(is_track(given))
        string = model.string(given)
        return IDLE if model.is_idle(string) else model.novelty.describe(string)

    def find(self, name: str) -> str:
        """The model's spelling of a behaviour's name."""
        for behaviour in self.concepts:
            if behaviour_key(behaviour) == behaviour_key(name):
                return behaviour
        raise InputError(
            f"the model has no behaviour {name!r:.60}; it has {', '.join(map(repr, self.concepts))}"
        )

    def check_alphabet(self, alphabet: Alphabet, source: object) -> None:
        """Refuse symbols that mean something else than they did in training."""
        own = self.alphabet
        if isinstance(own, Room):
            same = isinstance(alphabet, Room) and own.same_tokens(alphabet)
        else:
            same = not isinstance(alphabet, Room) and alphabet[: len(own)] == own
        if not same:
            raise InputError(f"{source}: the model is for {describe(own)}, not for {describe(alphabet)}")


class Columns:
    """What the coder costs: a column for each alternative of each concept. Most concepts have one."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        counts = np.array([len(concept.alternatives()) for concept in concepts])
        self.concepts = [option for concept in concepts for option in concept.alternatives()]
        self.coder: Coder = self.concepts[0].coder(self.concepts)
        self.owner = np.repeat(np.arange(len(concepts)), counts)
        self.firsts = np.cumsum(counts) - counts
        self.price = np.log2(counts)[self.owner]  # of choosing the alternative
        self._ceiling = max(concept.ceiling for concept in self.concepts)

    def with_unknown(self, bits: Bits) -> Bits:
        """A stream's costs, shaped (columns, readings), with a last row for `unknown`."""
        best = bits.min(axis=0)
        return np.vstack([bits, np.clip(self._ceiling, best - MAX_SURPRISE, best + 1e3)])


def learn(
    windows: Iterable[Window],
    alphabet: Alphabet,
    method: str | None = None,
    base: Model | None = None,
    progress: Progress | None = None,
    definitions: Sequence[Definition] = (),
    input: str | None = None,
) -> Model:
    """Induce a concept for each label. With `base`, the result is as if its windows had been given too.

    The `definitions`, by default those of `base`, are rebuilt from the new concepts. The `input` is motion
    wherever there are positions, unless it is given as `tokens`.
    """
    if input not in (None, *INPUTS):
        raise InputError(f"the input is {' or '.join(INPUTS)}, not {input!r:.60}")
    if base:
        base.check_alphabet(alphabet, "adding to a model")
    method = method or (base.method if base else "weighted")
    definitions = definitions or (base.definitions if base else ())
    windows, combined = list(windows), {behaviour_key(definition.name) for definition in definitions}
    unteachable = dict.fromkeys(w for w in windows if behaviour_key(w.label or "") in combined)
    training, copies = (base.training if base else Training()).plus(
        w for w in windows if w not in unteachable
    )
    if not training.behaviours:
        raise InputError("no labelled windows to learn from")
    within(np.concatenate([window.symbols for window in training.windows]), alphabet)
    can_move = method != "paper" and isinstance(alphabet, Room) and training.has_motion
    if input == "motion" and not can_move:
        raise InputError("learning from motion needs the weighted method, and positions of every behaviour")
    motion, kept = can_move and input != "tokens", _buildable(definitions, training.behaviours)
    model = induce(training, alphabet, method, motion, kept, progress)
    remarks = {w: f"left out, since {w.label!r} is combined from other behaviours" for w in unteachable}
    notes = [f"{window.place or 'a window'}: {remark}" for window, remark in remarks.items()]
    notes += [
        f"{d.name!r} is no longer combined: a member has no windows" for d in definitions if d not in kept
    ]
    notes += [f"{copies:,} window(s) repeat others, and are taught once"] * bool(copies)
    untracked = sum(window.positions is None for window in training.windows)
    if motion and untracked:
        notes.append(f"{untracked:,} window(s) have no positions, and serve only where there are none")
    elif method != "paper" and not (motion or input) and untracked < len(training.windows):
        notes.append("learned from tokens, since some behaviours have too few positions; record more of them")
    return replace(model, notes=(*model.notes, *notes))


def induce(
    training: Training,
    alphabet: Alphabet,
    method: str,
    motion: bool,
    definitions: Sequence[Definition],
    progress: Progress | None = None,
) -> Model:
    induced = method_named(method).induce(training, alphabet, motion, progress or (lambda done, total: None))
    remarks = {**training.examples(motion).remarks, **induced.doubted} if method != "paper" else {}
    notes = tuple(f"{window.place or 'a window'}: {remark}" for window, remark in remarks.items())
    doubted = {window.place: remark for window, remark in remarks.items()}
    return Model(alphabet, method, training, induced.concepts, motion, tuple(definitions), notes, doubted)


def _from_json(stored: dict[str, Any], path: Path) -> Model:
    alphabet = storage.alphabet_from_json(stored)
    training = Training.from_json(stored["training"], alphabet, path)
    if not training.behaviours or set(stored["behaviours"]) != set(training.behaviours):
        raise ValueError("its behaviours are not those of its training strings")
    definitions = tuple(
        Definition(entry["name"], entry["connective"], tuple(entry["members"]), bool(entry["replaces"]))
        for entry in stored["combined"]
    )
    method = stored["method"]
    if stored["version"] == 1 and method == "weighted":  # its machines are of another kind
        return induce(training, alphabet, method, False, definitions)
    learned = method_named(method).from_json(stored, training, alphabet)
    return Model(
        alphabet, method, training, learned, method != "paper" and stored["input"] == "motion", definitions
    )


def _buildable(definitions: Iterable[Definition], behaviours: Iterable[str]) -> tuple[Definition, ...]:
    known, kept = set(behaviours), []
    for definition in definitions:
        if known.issuperset(definition.members):
            known.add(definition.name)
            kept.append(definition)
    return tuple(kept)


def combine(
    model: Model, connective: str, names: Sequence[str], new_name: str | None = None, replaces: bool = False
) -> Model:
    """The model with one more concept: the `and` or the `or` of some that it has."""
    if connective not in CONNECTIVES:
        raise InputError(f"concepts combine with 'and' or 'or', not {connective!r:.60}")
    members = tuple(dict.fromkeys(map(model.find, names)))
    if len(members) < 2:
        raise InputError("name at least two different behaviours to combine")
    name = (f" {connective} ".join(members) if new_name is None else new_name).strip()
    definition = Definition(name, connective, members, replaces)
    return replace(model, definitions=(*model.definitions, definition), notes=(), doubted={})

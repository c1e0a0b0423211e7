"""Mode declarations and settings: which clauses may be learned."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cospal_agent.ilp.background.program import Program
from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.syntax import (
    Name,
    Predicate,
    PrologString,
    Real,
    Term,
    compound,
    indicator,
    quote,
    unbracketed,
    variables,
)

__all__ = ["EQUALS", "MAX_ARITY", "Bias", "Mode", "Predicate", "Wording", "indicator"]

MAX_MODES = 500
MAX_ARITY = 16
MAX_SURCHARGE = 100
EQUALS = "="

_COUNTS = {"i": "depth", "clauselength": "length", "c": "length", "noise": "noise", "minpos": "min_positives"}
# Settings that steer only Aleph's or Progol's own search and output.
_IGNORED = """abduce best cache_clauselength caching check_good check_redundant check_useless classes clauses
    clauselength_distribution condition confidence construct_bottom dependent depth evalfn explore good
    goodfile gsamplesize h interactive lazy_negs lazy_on_contradiction lazy_on_cost lookahead m max_features
    mingain minscore mode_overlap_threshold moves nodes nreduce_bottom openlist optimise_clauses
    permute_bottom portray_examples portray_hypothesis portray_literals portray_search posonly print
    prior proof_strategy prooftime prune_tree r record recordfile refine refineop resample rls_type
    rulefile samplesize scs_percentile scs_prob scs_sample search searchstrat searchtime splitvars
    store_bottom subsample subsamplesize temperature test_neg test_pos threads tree_type tries typeoverlap
    uniform_sample updateback verbose verbosity walk"""
# Settings that ask for another kind of learning.
_REFUSED = {
    ("abduce", "true"): "abduction",
    ("tree_type", "model"): "regression",
    ("tree_type", "regression"): "regression",
}
_NEGATIONS = {("not", 1), ("\\+", 1)}


class Mode(NamedTuple):
    name: str
    signs: str  # one of + - # for each argument
    types: tuple[str, ...]
    determinate: bool = True  # the inputs fix the outputs
    negated: bool = False

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.signs)

    def places(self, signs: str) -> tuple[int, ...]:
        return tuple(place for place, sign in enumerate(self.signs) if sign in signs)


class Wording(NamedTuple):
    """How a predicate reads in English."""

    names: tuple[str, ...]  # the words that stand for its arguments
    holds: str
    fails: str


@dataclass
class Bias:
    heads: list[Mode] = field(default_factory=list)
    body: list[Mode] = field(default_factory=list)
    depth: int = 4  # the longest chain from the head to a variable
    length: int | None = None  # literals in a clause, with the head
    noise: int | None = None  # negative examples that a clause may cover; None leaves it to their price
    min_positives: int = 1
    min_accuracy: float = 0.0  # the share of a clause's examples that must be positive
    negation: bool = False  # of every literal
    surcharges: dict[Predicate, int] = field(default_factory=dict)
    english: dict[Predicate, Wording] = field(default_factory=dict)
    determinations: set[tuple[Predicate, Predicate]] = field(default_factory=set)
    background: Program = field(default_factory=Program)
    # A mode with terms in it, such as +list = [-any|-list], gets a predicate that stands for this goal.
    templates: dict[Predicate, Term] = field(default_factory=dict)
    either: list[Term] = field(default_factory=list, compare=False)  # Aleph's `mode`: for head or body

    @property
    def head(self) -> Mode:
        return self.heads[0] if self.heads else Mode("", "", ())

    def declare(self, directive: Term, source: PrologFile) -> bool:
        """Take in a directive. False if it is not one about the bias."""
        if len(self.heads) + len(self.body) >= MAX_MODES and directive.name.startswith("mode"):
            raise source.error(f"more than the limit of {MAX_MODES} modes")
        match directive:
            case Term("modeh", (recall, template)):
                self._declare_head(recall, template, source)
            case Term("modeb" | "mode" as kind, (recall, template)):
                self.body.append(mode := self._mode(recall, template, source))
                if kind == "mode" and isinstance(template, Term) and not mode.negated:
                    self.either.append(directive)
            case Term("determination", (head, body)):
                self.determinations.add((predicate_of(head, source), predicate_of(body, source)))
            case Term("set" | "aleph_set", (str(name), value)):
                return self._set(name, value, source)
            case Term("surcharge", (predicate, int(bits))) if abs(bits) <= MAX_SURCHARGE:
                self.surcharges[predicate_of(predicate, source)] = bits
            case Term("english", (str(name), PrologString(holds), PrologString(fails))):
                self.english[name, 0] = Wording((), holds, fails)
            case Term("english", (Term(name, args), PrologString(holds), PrologString(fails))) if all(
                isinstance(arg, Name) for arg in args
            ):
                self.english[name, len(args)] = Wording(tuple(arg.text for arg in args), holds, fails)
            case _:
                return False
        return True

    def determine_heads(self, source: PrologFile) -> None:
        """Make a head of each `mode` whose predicate is the target of a determination, and has no modeh."""
        targets = {head for head, _ in self.determinations} - {head.predicate for head in self.heads}
        for _, (recall, template) in self.either:
            if template.predicate in targets:
                self._declare_head(recall, template, source)

    def about(self, target: Predicate) -> "Bias":
        """The bias for one predicate. Where it has determinations, only the modes that they name are left."""
        named = {body for head, body in self.determinations if head == target}
        body = [
            mode
            for mode in dict.fromkeys(self.body)
            if not named
            or self.called_by(mode) in named
            or self.called_by(mode) == (EQUALS, 2)
            or (mode.negated and named & _NEGATIONS)
        ]
        heads = [head for head in dict.fromkeys(self.heads) if head.predicate == target]
        return replace(self, heads=heads, body=body)

    def called_by(self, mode: Mode) -> Predicate:
        return (
            self.templates[mode.predicate].predicate if mode.predicate in self.templates else mode.predicate
        )

    def _declare_head(self, recall: Any, template: Any, source: PrologFile) -> None:
        """An argument that is a term gets a type of its own, and a body mode that takes it apart."""
        if isinstance(template, Term):
            if template.predicate in _NEGATIONS or template.name == EQUALS:
                raise source.error("modeh needs a plain predicate")
            args = []
            for argument in template.args:
                if not _is_slot(argument):
                    whole = Term("+", (quote(argument),))
                    if isinstance(argument, Term) and any(_slots(argument)):
                        self.body.append(
                            self._mode(1, compound(EQUALS, (whole, argument)), source, opens=True)
                        )
                    else:
                        whole = Term("#", whole.args)
                    argument = whole
                args.append(argument)
            if not all(isinstance(arg, str) for arg in template.args):  # else signs were forgotten
                template = Term(template.name, tuple(args))
        self.heads.append(self._mode(recall, template, source))

    def _mode(self, recall: Any, template: Any, source: PrologFile, opens: bool = False) -> Mode:
        """With `opens`, every input but the first is an output."""
        if recall != "*" and not (isinstance(recall, int) and recall > 0):
            raise source.error("a mode's recall is * or a number above 0")
        negated = isinstance(template, Term) and template.predicate in _NEGATIONS
        goal = template.args[0] if negated else template
        goal = Term(goal, ()) if isinstance(goal, str) else goal
        if not isinstance(goal, Term) or len(slots := [s for a in goal.args for s in _slots(a)]) > MAX_ARITY:
            raise source.error(f"a mode needs a predicate with at most {MAX_ARITY} arguments")
        if (goal.args and not slots) or any(variables(goal)):
            raise source.error(
                f"each argument in the mode of {quote(goal.name)} must be +type, -type or #type"
            )
        name, signs = goal.name, "".join(slot.name for slot in slots)
        types = tuple(kind if isinstance(kind, str) else quote(kind) for _, (kind,) in slots)
        if opens:
            signs = "+" + signs[1:].replace("+", "-")
        is_plain = all(map(_is_slot, goal.args))
        if is_plain and name in ("=", "==", "\\=", "\\==") and signs in ("++", "+#"):
            name, negated = EQUALS, negated != name.startswith("\\")
        elif not is_plain or name == EQUALS:
            names = tuple(Name(f"_#{number}") for number in range(len(slots)))
            supply = iter(names)
            goal = compound(goal.name, [_filled(argument, supply) for argument in goal.args])
            name = unbracketed(goal)
            if (name, len(names)) not in self.templates:
                self.templates[name, len(names)] = goal
                self.background.add(compound(":-", (compound(name, names), goal)), source)
        return Mode(name, signs, types, recall == 1, negated)

    def _set(self, name: str, value: Any, source: PrologFile) -> bool:
        if name in _COUNTS:
            if value == "inf":
                value = 10**9
            if not isinstance(value, int) or not 0 <= value <= 10**9:
                raise source.error(f"the setting {name} needs a whole number, from 0 to a billion")
            setattr(self, _COUNTS[name], value + (name == "c"))  # Progol's c leaves out the head
        elif name == "minacc":
            share = value.value if isinstance(value, Real) else value
            if not isinstance(share, int | float) or not 0 <= share <= 1:
                raise source.error("the setting minacc needs a number from 0 to 1")
            self.min_accuracy = share
        elif name == "negation":
            if value not in ("all", "declared"):
                raise source.error("the setting negation is all or declared")
            self.negation = value == "all"
        elif (name, value) in _REFUSED:
            raise source.error(f"the setting {name} asks for {_REFUSED[name, value]}, which is not supported")
        else:
            return name in _IGNORED.split()
        return True


def predicate_of(term: Any, source: PrologFile) -> Predicate:
    match term:
        case Term("/", (str(name), int(arity))):
            return name, arity
    raise source.error("expected a predicate as name/arity")


def _is_slot(term: Any) -> bool:
    return isinstance(term, Term) and term.name in ("+", "-", "#") and len(term.args) == 1


def _slots(term: Any) -> list[Term]:
    """Each +type, -type and #type in the term."""
    if _is_slot(term):
        return [term]
    return [slot for argument in term.args for slot in _slots(argument)] if isinstance(term, Term) else []


def _filled(term: Any, supply: Iterator[Name]) -> Any:
    if _is_slot(term):
        return next(supply)
    return (
        compound(term.name, [_filled(arg, supply) for arg in term.args]) if isinstance(term, Term) else term
    )

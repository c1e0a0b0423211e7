"""Mode declarations and settings: which clauses may be learned."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cospal_agent.ilp.syntax import Name, Source, Term, Text, quote

MAX_MODES = 500
MAX_ARITY = 16
EQUALS = "="
Predicate = tuple[str, int]  # name and arity

_COUNTS = {"i": "depth", "clauselength": "length", "c": "length", "noise": "noise", "minpos": "min_positives"}
# Settings that steer only another system's search or output.
_IGNORED = {"nodes", "depth", "h", "r", "search", "evalfn", "openlist", "explore", "samplesize", "verbosity"}
_IGNORED |= {"verbose", "record", "recordfile", "rulefile", "portray_literals", "test_pos", "test_neg"}
_COMPARISONS = {"<", ">", "=<", ">=", "=:=", "=\\=", "is"}


class Mode(NamedTuple):
    name: str
    signs: str  # one of + - # for each argument
    types: tuple[str, ...]
    determinate: bool = True  # the inputs fix the outputs
    negated: bool = False

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.signs)

    @property
    def can_be_head(self) -> bool:
        return not self.negated and self.name != EQUALS

    def places(self, signs: str) -> tuple[int, ...]:
        return tuple(place for place, sign in enumerate(self.signs) if sign in signs)


class Wording(NamedTuple):
    """How a predicate reads in English."""

    names: tuple[str, ...]  # the words that stand for its arguments
    holds: str
    fails: str


@dataclass
class Bias:
    head: Mode = field(default=Mode("", "", ()))
    body: list[Mode] = field(default_factory=list)
    depth: int = 4  # the longest chain from the head to a variable
    length: int | None = None  # literals in a clause, with the head
    noise: int = 0  # negative examples that a clause may cover
    min_positives: int = 1
    negation: bool = False  # of every literal
    surcharges: dict[Predicate, int] = field(default_factory=dict)
    english: dict[Predicate, Wording] = field(default_factory=dict)
    determinations: set[tuple[Predicate, Predicate]] = field(default_factory=set)
    either: list[Mode] = field(default_factory=list, compare=False)  # Aleph's `mode`: for head or body

    def declare(self, directive: Term, source: Source) -> bool:
        """Take in a directive. False if it is not about the bias."""
        match directive:
            case Term("modeh", (recall, template)):
                self._declare_head(_mode(recall, template, source), source)
            case Term("modeb" | "mode" as kind, (recall, template)):
                if len(self.body) == MAX_MODES:
                    raise source.error(f"more than the limit of {MAX_MODES} modes")
                self.body.append(mode := _mode(recall, template, source))
                if kind == "mode" and mode.can_be_head:
                    self.either.append(mode)
            case Term("determination", (head, body)):
                self.determinations.add((_predicate(head, source), _predicate(body, source)))
            case Term("set" | "aleph_set", (str(name), value)):
                self._set(name, value, source)
            case Term("surcharge", (predicate, int(bits))) if 0 <= bits <= 100:
                self.surcharges[_predicate(predicate, source)] = bits
            case Term("english", (Term(name, args), Text(holds), Text(fails))) if all(
                isinstance(arg, Name) for arg in args
            ):
                self.english[name, len(args)] = Wording(tuple(arg.text for arg in args), holds, fails)
            case _:
                return False
        return True

    def determined_heads(self) -> list[Mode]:
        """The distinct modes declared with `mode` whose predicate is the target of a determination."""
        targets = {head for head, _ in self.determinations}
        return list({mode[:3]: mode for mode in self.either if mode.predicate in targets}.values())

    def apply_determinations(self) -> None:
        """Where there are determinations, keep only the body modes that they name."""
        named = {body for head, body in self.determinations if head == self.head.predicate}
        negation = bool(named & {("not", 1), ("\\+", 1)})
        self.body = [
            mode
            for mode in dict.fromkeys(self.body)
            if not named or mode.predicate in named or mode.name == EQUALS or (mode.negated and negation)
        ]

    def _declare_head(self, mode: Mode, source: Source) -> None:
        if not mode.can_be_head:
            raise source.error("modeh needs a plain predicate with arguments")
        if self.head.name and self.head[:3] != mode[:3]:
            raise source.error("a second modeh is not supported; learn one predicate at a time")
        self.head = mode

    def _set(self, name: str, value: Any, source: Source) -> None:
        if name in _COUNTS:
            if not isinstance(value, int) or not 0 <= value <= 10**9:
                raise source.error(f"the setting {name} needs a whole number, from 0 to a billion")
            setattr(self, _COUNTS[name], value + (name == "c"))  # Progol's c leaves out the head
        elif name == "negation":
            if value not in ("all", "declared"):
                raise source.error("the setting negation is all or declared")
            self.negation = value == "all"
        elif name not in _IGNORED:
            raise source.error(f"the setting {quote(name)} is not supported")


def indicator(predicate: Predicate) -> str:
    return f"{quote(predicate[0])}/{predicate[1]}"


def _predicate(term: Any, source: Source) -> Predicate:
    match term:
        case Term("/", (str(name), int(arity))):
            return name, arity
    raise source.error("expected a predicate as name/arity")


def _mode(recall: Any, template: Any, source: Source) -> Mode:
    if recall != "*" and not (isinstance(recall, int) and recall > 0):
        raise source.error("a mode's recall is * or a number above 0")
    negated = isinstance(template, Term) and template.name in ("not", "\\+") and len(template.args) == 1
    if negated:
        template = template.args[0]
    if not isinstance(template, Term) or not 0 < len(template.args) <= MAX_ARITY:
        raise source.error(f"a mode needs a predicate with 1 to {MAX_ARITY} arguments")
    name = template.name
    if name in _COMPARISONS:
        raise source.error(f"arithmetic ({name}) is not supported; give the comparison as facts")
    signs, types = "", []
    for argument in template.args:
        match argument:
            case Term("+" | "-" | "#" as sign, (str(kind),)):
                signs += sign
                types.append(kind)
            case _:
                raise source.error(
                    f"each argument in the mode of {quote(name)} must be +type, -type or #type"
                )
    if name in ("=", "==", "\\=", "\\=="):
        if signs not in ("++", "+#") or types[0] != types[1]:
            raise source.error(f"a mode of {name} compares +type with +type or #type, of one type")
        name, negated = EQUALS, negated != name.startswith("\\")
    return Mode(name, signs, tuple(types), recall == 1, negated)

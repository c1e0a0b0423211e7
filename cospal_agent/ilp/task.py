"""Read a learning task from Progol or Aleph files. No directive in them is ever run."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cospal_agent.ilp.bias import EQUALS, Bias, Mode
from cospal_agent.ilp.reader import Operators, PrologFile
from cospal_agent.ilp.syntax import LIST, Predicate, Term, conjuncts, indicator, quote, unbracketed
from lab_common.errors import InputError

MAX_FILES = 100
MAX_ALTERNATIVES = 100  # values of an output, from which negative examples are made

_CONSULTS = {LIST, "consult", "ensure_loaded", "include", "use_module"}
_SECTIONS = {"begin_bg": "", "begin_in_pos": "+", "begin_in_neg": "-"}
_SECTIONS |= dict.fromkeys(["end_bg", "end_in_pos", "end_in_neg"], "")
# Directives that change nothing about which theory is right.
_HARMLESS = {"aleph", "commutative", "discontiguous", "encoding", "module", "multifile"}
_HARMLESS |= {"positive_only", "set_random", "style_check", "symmetric", "table", "use_rendering"}
_CONSTRAINTS = [("false", 0), ("aleph_false", 0), ("prune", 1), ("refine", 2), ("cost", 3)]

Examples = dict[Predicate, list[tuple]]


@dataclass
class Task:
    bias: Bias = field(default_factory=Bias)
    positives: Examples = field(default_factory=lambda: defaultdict(list))
    negatives: Examples = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)  # for the user


def read_bias(path: Path) -> Bias:
    """The declarations of a modes file, with its facts and rules. An unknown directive is refused."""
    files = _Files(path)
    if files.unknown:
        place, goal = files.unknown[0]
        raise InputError(f"{place}: {_what(goal)} is not supported")
    bias = files.task.bias
    return bias.about(bias.head.predicate) if len({head.predicate for head in bias.heads}) == 1 else bias


def read_task(path: Path) -> Task:
    """Aleph's TASK.b with TASK.f and TASK.n beside it, or one file with its examples inside."""
    if not path.is_file() and Path(f"{path}.b").is_file():
        path = Path(f"{path}.b")
    if path.suffix in (".f", ".n"):
        path = path.with_suffix(".b")
    files = _Files(path)
    task, bias = files.task, files.task.bias
    targets = {head.predicate: head for head in bias.heads}
    if not targets:
        raise InputError(f"{path}: no modeh declaration says what to learn")
    if not all(arity for _, arity in targets):
        raise InputError(f"{path}: a modeh has no arguments; constraints cannot be learned")
    for place, goal in files.unknown:
        if goal.predicate in targets and type(goal) is Term:  # as Progol writes a negative example
            task.negatives[goal.predicate].append(goal.args)
        else:
            task.notes.append(f"{place}: {_what(goal)} is ignored")
    for target in targets:
        task.positives[target] += bias.background.take_facts(target)
    positives, negatives = (path.with_suffix(s.upper() if path.suffix.isupper() else s) for s in (".f", ".n"))
    for examples, file in ((task.positives, positives), (task.negatives, negatives)):
        if file.exists():
            _read_examples(PrologFile(file, files.operators), targets, examples)
    for other in (task.positives.keys() | task.negatives.keys()) - targets.keys():
        raise InputError(f"{path}: {indicator(other)} has examples but no modeh")
    if not any(task.positives.values()):
        raise InputError(
            f"{positives}: no examples of {indicator(bias.head.predicate)}; both kinds are needed"
        )
    for target, head in targets.items():
        if not task.positives[target]:
            del task.positives[target]
            task.notes.append(f"{path}: {indicator(target)} has a modeh but no positive examples")
        elif not task.negatives[target]:
            task.negatives[target] = _other_outputs(head, task.positives[target], negatives)
            task.notes.append(f"{path}: with no negative examples, every other output counts as wrong")
    _note_unused(task, path)
    return task


class _Files:
    """Reads a file, and each file that it consults, once and in place."""

    def __init__(self, path: Path) -> None:
        self.task, self.operators = Task(), Operators()
        self.unknown: list[tuple[str, Term]] = []  # directives, each after its place
        self._paths: list[Path] = []
        self._section = ""
        self._skipping: list[bool] = []  # for each `if` that is open
        self.task.bias.determine_heads(self._read(path))

    def _read(self, path: Path) -> PrologFile:
        self._paths.append(path)
        source, background = PrologFile(path, self.operators), self.task.bias.background
        for clause in source.clauses():
            if clause.name in (":-", "?-") and len(clause.args) == 1:
                for goal in conjuncts(clause.args[0]):
                    if not isinstance(goal, Term | str):
                        raise source.error("a directive must begin with a name")
                    self._obey(Term(goal, ()) if isinstance(goal, str) else goal, source)
            elif self._skipping and any(self._skipping):
                pass
            elif self._section:
                examples = self.task.positives if self._section == "+" else self.task.negatives
                examples[_example(clause, source).predicate].append(clause.args)
            else:
                background.add(clause, source)
        return source

    def _obey(self, goal: Term, source: PrologFile) -> None:
        match goal:
            case Term("if", (condition,)):
                self._skipping.append(condition != "true")
                if condition != "true" and getattr(condition, "name", "") != "current_predicate":
                    self.unknown.append((source.place, goal))
            case Term("else", ()) if self._skipping:
                self._skipping[-1] = not self._skipping[-1]
            case Term("endif", ()) if self._skipping:
                self._skipping.pop()
            case _ if any(self._skipping) or goal.name in _HARMLESS:
                pass
            case Term("lazy_evaluate", (Term("/", (_, 2)),)):  # a threshold, which the search chooses itself
                pass
            case Term(name, ()) if name in _SECTIONS:
                self._section = _SECTIONS[name]
            case Term("dynamic", declared):
                for each in (each for part in declared for each in _listed(part)):
                    match each:
                        case Term("/", (str(name), int(arity))):
                            self.task.bias.background.setdefault((name, arity), [])
            case Term("op", (int(priority), "xfx" | "xfy" | "yfx" | "fx" | "fy" as form, names)):
                table = self.operators.infix if len(form) == 3 else self.operators.prefix
                table.update((name, (priority, form)) for name in _listed(names) if name not in (",", "|"))
            case Term(name, names) if name in _CONSULTS:
                for each in (each for part in names[: 1 if name != LIST else None] for each in _listed(part)):
                    self._consult(each, source)
            case _ if not self.task.bias.declare(goal, source):
                self.unknown.append((source.place, goal))

    def _consult(self, name: Any, source: PrologFile) -> None:
        if isinstance(name, Term) and name.predicate == ("library", 1):
            return
        if not isinstance(name, str) or not name.isprintable() or len(name) > 200:
            raise source.error("only files can be consulted, each by its name")
        choices = [source.path.parent / f"{name}{suffix}" for suffix in (".pl", "")]
        file = next(filter(Path.is_file, choices), None)
        if file is None:
            raise source.error(f"there is no file {quote(name)} to consult")
        if not any(file.samefile(other) for other in self._paths):
            if len(self._paths) == MAX_FILES:
                raise source.error(f"more than the limit of {MAX_FILES} files are consulted")
            self._read(file)


def _listed(term: Any) -> list[Any]:
    return list(term.args) if isinstance(term, Term) and term.name == LIST else conjuncts(term)


def _what(directive: Term) -> str:
    if directive.name in ("set", "aleph_set") and directive.args:
        return f"the setting {quote(directive.args[0]):.60}"
    if directive.predicate == ("if", 1):
        return "the part under if/1"
    return f"the directive {indicator(directive.predicate):.60}"


def _read_examples(source: PrologFile, targets: dict[Predicate, Mode], examples: Examples) -> None:
    for clause in source.clauses():
        if clause.name == ":-" and len(clause.args) == 1 and isinstance(clause.args[0], Term):
            clause = clause.args[0]
            if source.path.suffix.lower() == ".f":
                raise source.error("directives and negative examples do not belong among positive examples")
        if (predicate := (clause.name, len(clause.args))) not in targets or type(clause) is not Term:
            wanted = " or ".join(map(indicator, targets))
            raise source.error(
                f"expected an example of {wanted}, not {indicator(_example(clause, source).predicate)}"
            )
        examples[predicate].append(clause.args)


def _example(clause: Term, source: PrologFile) -> Term:
    if clause.predicate == (",", 2):
        raise source.error("examples are joined by a comma; end each with a full stop")
    if type(clause) is not Term:
        raise source.error(f"an example cannot have variables: {unbracketed(clause):.60}")
    return clause


def _other_outputs(head: Mode, positives: list[tuple], file: Path) -> list[tuple]:
    """Negative examples for a head whose inputs fix its outputs, as in `modeh(1, class(+animal, -class))`."""
    places = head.places("-#")
    outputs = dict.fromkeys(tuple(row[place] for place in places) for row in positives)
    known, negatives = set(positives), {}
    for row in positives if head.determinate and len(outputs) <= MAX_ALTERNATIVES else ():
        for output in outputs:
            other = tuple(dict(zip(places, output, strict=True)).get(p, value) for p, value in enumerate(row))
            negatives[other] = other not in known
    if not any(negatives.values()):
        raise InputError(f"{file}: no examples of {indicator(head.predicate)}; both kinds are needed")
    return [row for row, is_new in negatives.items() if is_new]


def _note_unused(task: Task, path: Path) -> None:
    """Say which modes nothing answers, and which rules for Aleph's search have no effect."""
    bias, background = task.bias, task.bias.background
    used = [mode for target in task.positives for mode in bias.about(target).body]
    if not used and not any(
        len(set(head.types)) < len(head.types) or "#" in head.signs for head in bias.heads
    ):
        raise InputError(f"{path}: no modeb declaration applies to {indicator(bias.head.predicate)}")
    undefined = [
        predicate
        for predicate in dict.fromkeys(map(bias.called_by, used))
        if predicate[0] != EQUALS
        and not (background.get(predicate) or background.derives(predicate) or predicate in task.positives)
    ]
    task.notes += [f"{path}: {indicator(predicate)} has a mode but no facts" for predicate in undefined]
    for predicate in undefined:
        background.setdefault(predicate, [])
    for predicate in _CONSTRAINTS:
        if (
            predicate in background
            and background.rules(predicate)
            and predicate not in map(bias.called_by, used)
        ):
            task.notes.append(f"{path}: the rules of {indicator(predicate)} do not steer this search")

"""Read a learning task from Progol or Aleph files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cospal_agent.ilp.bias import EQUALS, Bias, Mode, indicator
from cospal_agent.ilp.syntax import Name, Source, Term, quote
from lab_common.errors import InputError

MAX_FILES = 100
_HARMLESS = {"style_check", "dynamic", "discontiguous", "multifile"}


@dataclass
class Task:
    bias: Bias = field(default_factory=Bias)
    facts: list[Term] = field(default_factory=list)
    positives: list[tuple] = field(default_factory=list)
    negatives: list[tuple] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user


def read_bias(path: Path) -> Bias:
    """The declarations of a file that holds nothing else."""
    task, denied = _read_background(path)
    if task.facts or denied:
        raise InputError(
            f"{path}: a modes file holds no facts, but has {quote((task.facts + denied)[0].name)}"
        )
    return task.bias


def read_task(path: Path) -> Task:
    """Aleph's TASK.b with TASK.f and TASK.n beside it, or Progol's one file with its examples inside."""
    if not path.is_file() and Path(f"{path}.b").is_file():
        path = Path(f"{path}.b")
    if path.suffix in (".f", ".n"):
        path = path.with_suffix(".b")
    task, denied = _read_background(path)
    head = task.bias.head.predicate
    for term in denied:
        if _predicate(term) != head:
            raise InputError(f"{path}: the directive {indicator(_predicate(term))} is not supported")
    task.negatives = [term.args for term in denied]
    task.positives = [fact.args for fact in task.facts if _predicate(fact) == head]
    task.facts = [fact for fact in task.facts if _predicate(fact) != head]
    positives, negatives = (path.with_suffix(s.upper() if path.suffix.isupper() else s) for s in (".f", ".n"))
    for examples, file in ((task.positives, positives), (task.negatives, negatives)):
        if file.exists() or not examples:
            examples += _read_examples(file, head)
        if not examples:
            raise InputError(f"{file}: no examples of {indicator(head)}; both kinds are needed")
    known = {_predicate(fact) for fact in task.facts}
    for predicate in dict.fromkeys(mode.predicate for mode in task.bias.body if mode.name != EQUALS):
        if predicate not in known:
            task.notes.append(f"{path}: {indicator(predicate)} has a mode but no facts")
    task.bias.body = [mode for mode in task.bias.body if mode.name == EQUALS or mode.predicate in known]
    return task


def _read_background(path: Path) -> tuple[Task, list[Term]]:
    """The task so far, and the goals that are denied, as Progol writes negative examples."""
    task, files = Task(), [path]
    denied: list[Term] = []
    for file in files:  # grows as files are consulted
        source = Source(file)
        for clause in source.clauses():
            if clause.name not in (":-", "?-") or len(clause.args) != 1:
                task.facts.append(_ground(clause, source))
                continue
            for goal in _goals(clause.args[0], source):
                if goal.name in ("[]", "consult", "ensure_loaded", "include"):
                    _consult(goal, files, source)
                elif goal.name in _HARMLESS or task.bias.declare(goal, source):
                    pass
                elif not task.bias.head.name or _predicate(goal) == task.bias.head.predicate:
                    denied.append(_ground(goal, source, directive=not task.bias.head.name))
                else:
                    raise source.error(f"the directive {indicator(_predicate(goal))} is not supported")
    bias = task.bias
    if not bias.head.name:
        bias.head = _determined_head(bias, path)
    bias.apply_determinations()
    if any(mode.predicate == bias.head.predicate for mode in bias.body):
        raise InputError(
            f"{path}: recursion is not supported, but {indicator(bias.head.predicate)} has a modeb"
        )
    if not bias.body:
        raise InputError(f"{path}: no modeb declaration applies to {indicator(bias.head.predicate)}")
    return task, denied


def _determined_head(bias: Bias, path: Path) -> Mode:
    heads = bias.determined_heads()
    if not heads:
        raise InputError(f"{path}: no modeh declaration says what to learn")
    if len(heads) > 1:
        names = " and ".join(indicator(mode.predicate) for mode in heads[:2])
        raise InputError(f"{path}: the modes of {names} could each be the head; declare one with modeh")
    return heads[0]


def _goals(body: Any, source: Source) -> list[Term]:
    goals = body.args if isinstance(body, Term) and body.name == "," else (body,)
    if not all(isinstance(goal, Term | str) for goal in goals):
        raise source.error("a directive must begin with a name")
    return [Term(goal, ()) if isinstance(goal, str) else goal for goal in goals]


def _consult(goal: Term, files: list[Path], source: Source) -> None:
    for name in goal.args:
        if not isinstance(name, str) or not name.isprintable():
            raise source.error("only files can be consulted, each by its name")
        choices = [source.path.parent / f"{name}{suffix}" for suffix in (".pl", "")]
        file = next(filter(Path.is_file, choices), None)
        if file is None:
            raise source.error(f"there is no file {quote(name)} to consult")
        if not any(file.samefile(other) for other in files):
            files.append(file)
        if len(files) > MAX_FILES:
            raise source.error(f"more than the limit of {MAX_FILES} files are consulted")


def _read_examples(path: Path, head: tuple[str, int]) -> list[tuple]:
    source, examples = Source(path), []
    for clause in source.clauses():
        if clause.name == ":-" and len(clause.args) == 1 and isinstance(clause.args[0], Term):
            clause = clause.args[0]
            if path.suffix.lower() == ".f":
                raise source.error("directives and negative examples do not belong among positive examples")
        if _predicate(_ground(clause, source)) != head:
            raise source.error(
                f"expected an example of {indicator(head)}, not {indicator(_predicate(clause))}"
            )
        examples.append(clause.args)
    return examples


def _ground(term: Term, source: Source, directive: bool = False) -> Term:
    if term.name in (":-", "-->"):
        if not term.args:
            raise source.error(f"nothing follows {term.name}")
        head = term.args[0]
        name = indicator(_predicate(head)) if isinstance(head, Term) else quote(head)
        raise source.error(f"rules are not supported, but {name} has one; give it as ground facts")
    if term.name == ",":
        raise source.error("facts are joined by a comma; end each with a full stop")
    for argument in term.args:
        if isinstance(argument, Name | Term):
            name = indicator(_predicate(term))
            if directive:
                raise source.error(f"the directive {name} is not supported")
            if isinstance(argument, Name):
                raise source.error(f"variables in facts are not supported, but {name} has {argument.text}")
            raise source.error(f"lists and compound terms are not supported, but {name} has one")
    return term


def _predicate(term: Term) -> tuple[str, int]:
    return term.name, len(term.args)

"""The tasks of the `induce` benchmark, each as NAME.b, NAME.f and NAME.n with held-out test.f and test.n."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.common import DATA

OURS = ("zendo1", "trains2", "imdb3", "sorter", "rps", "noisy_zendo", "toxic")
SML = ("mutagenesis", "carcinogenesis", "mammographic", "lymphography", "pyrimidine", "hepatitis")
POPPER = (
    *("trains1", "trains3", "zendo2", "iggp-buttons-next", "iggp-coins-next-cell", "noisy-alzheimer_amine"),
    *("synthesis-contains", "trains4", "zendo3", "iggp-horseshoe-next-cell", "iggp-eight-puzzle-legal-move"),
    *("noisy-alzheimer_acetyl", "noisy-drugdrug", "synthesis-sorted"),
)
UNSEEN = {*SML[3:], *POPPER[7:]}  # held back while the inducer was designed


def tasks(folder: Path, sml: Path | None, popper: Path | None) -> Iterator[Path]:
    """The .b file of each task. Those of the two checkouts are written under `folder`."""
    yield from (DATA / "ilp" / name / f"{name}.b" for name in OURS)
    for name in SML if sml else ():
        yield _write(folder / name, *from_sml(Path(sml or "", "learningtasks", name, "prolog")))
    for name in POPPER if popper else ():
        yield _write(folder / name, *from_popper(Path(popper or "", "examples", name)))


def families(folder: Path) -> tuple[Path, Path]:
    """`noisy_family` with its wrong examples put right, and as it is."""
    noisy, clean = DATA / "ilp" / "noisy_family" / "noisy_family.b", folder / "family.b"
    parents = re.findall(r"^parent\((\w+), ?(\w+)\)", noisy.read_text(), re.MULTILINE)
    true = {f"gp({a},{c})." for a, b in parents for other, c in parents if b == other}
    examples = _lines(noisy.with_suffix(".f")) + _lines(noisy.with_suffix(".n"))
    clean.write_text(noisy.read_text())
    for suffix, kind in ((".f", True), (".n", False)):
        clean.with_suffix(suffix).write_text("\n".join(each for each in examples if (each in true) == kind))
    return clean, noisy


def from_sml(task: Path) -> tuple[str, list[str], list[str]]:
    """The data and Aleph's modes, joined. ring_theory.pl is left out: ring_struc.pl lists its answers."""
    files = [*sorted(task.glob("data/aleph_swipl/*.pl")), *sorted(task.glob("data/*.pl"))]
    background = "\n".join(file.read_text() for file in files if file.name != "ring_theory.pl")
    if folds := sorted(task.glob("lp/188/s*.pl")):  # mutagenesis, with the negatives as Progol writes them
        lines = [line for file in folds for line in _lines(file)]
        negatives = [line.removeprefix(":-").strip() for line in lines if line.startswith(":-")]
        return background, [line for line in lines if not line.startswith(":-")], negatives
    return background, _lines(task / "lp/1/pos.pl"), _lines(task / "lp/1/neg.pl")


def from_popper(task: Path) -> tuple[str, list[str], list[str]]:
    """Popper's bias as modes. Where it gives no directions, the first argument is the only input."""
    bias = re.sub(r"%.*| ", "", (task / "bias.pl").read_text())

    def declared(kind: str) -> dict[str, list[str]]:
        found = re.findall(rf"^{kind}\((\w+),\(?([\w,]*?),?\)?\)\.", bias, re.MULTILINE)
        return {name: values.split(",") for name, values in found}

    types, directions = declared("type"), declared("direction")

    def template(name: str, arity: int, default: str) -> str:
        signs = directions.get(name) or ["in", *[default] * (arity - 1)]
        kinds = types.get(name) or ["any"] * arity
        return f"{name}({','.join('-+'[s == 'in'] + kind for s, kind in zip(signs, kinds, strict=True))})"

    ((head, (arity,)),) = declared("head_pred").items()
    body = declared("body_pred") | ({head: [arity]} if "enable_recursion" in bias else {})
    lines = [":- set(i,4).", ":- set(clauselength,7).", f":- modeh(1,{template(head, int(arity), 'in')})."]
    lines += [":- set(noise,5).", ":- set(minpos,2)."] * task.name.startswith("noisy")
    for name, (count,) in body.items():
        lines.append(f":- modeb(*,{template(name, int(count), 'out')}).")
        lines.append(f":- determination({head}/{arity},{name}/{count}).")
    examples = (task / "exs.pl").read_text()
    positives, negatives = (
        [f"{goal}." for goal in re.findall(rf"^{kind}\((.*)\)\.", examples, re.MULTILINE)]
        for kind in ("pos", "neg")
    )
    return "\n".join([*lines, (task / "bk.pl").read_text()]), positives, negatives


def _lines(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text().splitlines()) if line and line[0] != "%"]


def _write(folder: Path, background: str, positives: list[str], negatives: list[str]) -> Path:
    """A third of each kind of example is held out."""
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, examples in ((".f", positives), (".n", negatives)):
        Random(0).shuffle(examples)
        held = len(examples) // 3
        (folder / f"test{suffix}").write_text("\n".join(examples[:held]) + "\n")
        (folder / f"{folder.name}{suffix}").write_text("\n".join(examples[held:]) + "\n")
    task = folder / f"{folder.name}.b"
    task.write_text(f":- style_check(-discontiguous).\n:- style_check(-singleton).\n{background}\n")
    return task

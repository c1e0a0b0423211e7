"""Ask a real Prolog."""

import shutil
import subprocess

import pytest

needs_prolog = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")


def ask(folder, text, goal):
    """What the goal prints with `text` loaded. A warning, such as of a singleton variable, fails the test."""
    file = folder / "program.pl"
    file.write_text(f":- encoding(utf8).\n:- style_check(-discontiguous).\n{text}", encoding="utf-8")
    command = ["swipl", "-q", "-g", goal, "-t", "halt", file]
    result = subprocess.run(command, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL)
    assert not result.stderr
    return result.stdout


def clauses(program):
    """The clauses of a printed program, each on one line."""
    code = " ".join(line.strip() for line in program.splitlines() if not line.startswith("%"))
    return sorted(clause.strip() for clause in f"{code} ".split(". ") if clause.strip())

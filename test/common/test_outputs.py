import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from induction_lab.cli import app
from lab_common.errors import InputError
from lab_common.outputs import MODEL, check_outputs
from lab_common.room import Room
from mdl_learner.recognition import Model
from mdl_learner.recordings.writer import write_recording

SAMPLES = Path(__file__).parents[1] / "samples"
THEIRS = {
    "day1.csv": "time,token,label\n0,1,chase\n",
    "notes.html": "<!DOCTYPE html>\n<html><body><header>induction_lab</header></body></html>",
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg">\n<rect width="100%"/></svg>',
    "graph.dot": "digraph model {\n  a -> b\n}",
    "rules.pl": "move(A, B) :- free(B).\n",
    "settings.json": '{"format": "mine"}',
}
# Their inputs do not exist, so a refusal that names the output came before any work.
COMMANDS = [
    "learn absent.csv -o",
    "learn absent.csv -o new.json --report",
    "combine absent.json or a b -o",
    "show absent.json -o",
    "segment absent.json absent.csv --report",
    "evaluate absent.json absent.csv --report",
    "cross-validate absent.csv --report",
    "explore --board absent.yaml --report",
    "explore --board absent.yaml --log",
    "simulate --room absent.yaml -o",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in THEIRS.items():
        Path(name).write_text(text)
    for name in ("windows_v1.jsonl", "trials_v1.jsonl", "model_v1.json"):
        shutil.copy(SAMPLES / name, name)


def run(command):
    CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_output_replaces_no_file_of_another_kind(command):
    trials = [] if command.endswith("--log") else ["trials_v1.jsonl"]
    for name in [*THEIRS, "windows_v1.jsonl", *trials]:
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match=f"^{name}: exists already"):
            run(f"{command} {name}")
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "learn windows_v1.jsonl -o out",
        "segment model_v1.json windows_v1.jsonl --report out",
        *(f"show model_v1.json --format {drawing} -o out" for drawing in ("text", "dot", "svg")),
    ],
)
def test_an_output_replaces_an_empty_file_and_its_own_kind(command):
    Path("out").touch()
    run(command)
    first = Path("out").stat()
    run(command)
    assert first.st_size and Path("out").stat().st_ino != first.st_ino


def test_two_outputs_need_two_names():
    with pytest.raises(InputError, match="named for both a model and a report"):
        run("learn windows_v1.jsonl -o out --report ./out")


def test_the_api_keeps_the_rule_and_follows_links():
    Path("link.json").symlink_to("day1.csv")
    with pytest.raises(InputError, match="is not a model"):
        Model.load("model_v1.json").save("link.json")
    with pytest.raises(InputError, match="exists already"):
        write_recording(Path("day1.csv"), Room(), [1], [""], np.zeros((1, 2, 2)))
    assert Path("day1.csv").read_text() == THEIRS["day1.csv"]


def test_a_device_is_an_output_and_a_folder_is_not():
    check_outputs((Path("/dev/null"), MODEL), (None, MODEL))
    with pytest.raises(InputError, match="exists already"):
        check_outputs((Path(), MODEL))

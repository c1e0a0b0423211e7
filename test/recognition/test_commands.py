import json
import re
import subprocess
import sys

import numpy as np
import pytest

from mdl_learner.recognition import Model
from test.recognition.examples import ROUTES, follow, routes, write_tsv


@pytest.fixture
def files(model, tmp_path):
    model.save(tmp_path / "model.json")
    write_tsv(tmp_path / "test.tsv", routes(2, seed=1))


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_learn_add_and_classify(cli, tmp_path):
    windows = routes(3)
    cli("learn", write_tsv(tmp_path / "old.tsv", windows[:6]), "-o", "model.json")
    (tmp_path / "old.tsv").unlink()
    added = cli(
        "learn", write_tsv(tmp_path / "new.tsv", windows[6:]), "--add-to", "model.json", "-o", "model.json"
    )
    assert [line.split()[:2] for line in added.stdout.splitlines()[1:]] == [[name, "450"] for name in ROUTES]
    test = write_tsv(tmp_path / "test.tsv", routes(1, seed=1))
    answers = objects(cli("classify", "model.json", test, "--json", "--why"))
    assert [(answer["behaviour"], answer["known"]) for answer in answers] == [(name, True) for name in ROUTES]
    assert list(answers[0]["bits"]) == list(answers[0]["probability"]) == list(ROUTES)
    assert answers[0]["why"]["reasons"][0]["bits"] > 0


def test_segment_whole_runs_or_only_what_has_no_label(cli, tmp_path, files):
    tokens = np.concatenate([follow(route, 200, 3) for route in ROUTES.values()])
    rows = [f"{index / 5},{token},{'circling' * (index < 200)}" for index, token in enumerate(tokens)]
    (tmp_path / "run.csv").write_text("\n".join(["time,token,label", *rows]))
    segments = objects(cli("segment", "model.json", "run.csv", "--json"))
    assert [found["behaviour"] for found in segments] == list(ROUTES)
    assert [found["end"] for found in segments] == pytest.approx([200, 400, 600], abs=15)
    lines = cli("segment", "model.json", "run.csv", "--unlabelled").stdout.splitlines()
    assert lines[1].split()[:2] == ["pacing", "200"]
    assert lines[1].split()[3] == "40.0"


def test_evaluate_and_cross_validate(cli, files):
    assert cli("evaluate", "model.json", "test.tsv").stdout.startswith("Accuracy 100.0% on 6 windows")
    assert objects(cli("cross-validate", "test.tsv", "--json"))[0]["confusion"] == (2 * np.eye(3)).tolist()


def test_combine_and_show(cli, tmp_path, files):
    cli("combine", "model.json", "or", "circling", "pacing", "--name", "../moving", "-o", "more.json")
    assert Model.load(tmp_path / "more.json").behaviours == (*ROUTES, "../moving")
    text = cli("show", "more.json", "pacing", "-k", "1").stdout
    assert re.search(r"  - .*% of the time, against", text)
    assert re.search(r"    1\. .*\n.*[+-]\d\.\d\d|    1\. .*\n +A: ", text)
    assert text.count("a good example") == 1
    cli("show", "more.json", "-o", "more.dot")
    assert 'label="../moving"' in (tmp_path / "more.dot").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("classify test.tsv test.tsv", "test.tsv: not a model"),
        ("classify model.json test.tsv --room room.yaml", "3 x 2 sections"),
        ("learn test.tsv -o test.tsv", "test.tsv: exists already, and is not a model"),
        ("learn bare.csv -o new.json", "bare.csv: no labelled windows"),
        ("show model.json dancing", "model.json: the model has no behaviour 'dancing'"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, files, arguments, cause):
    (tmp_path / "room.yaml").write_text("columns: 3")
    (tmp_path / "bare.csv").write_text("time,token\n0,1\n0.2,1\n")
    (line,) = cli(*arguments.split(), status=2).stderr.splitlines()
    assert cause in line


def test_the_default_method_loads_no_heavy_library(tmp_path, files):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "induction_lab",
        "learn",
        "test.tsv",
        "-o",
        "new.json",
    ]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "networkx", "matplotlib"}

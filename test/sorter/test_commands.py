import json
from pathlib import Path

import pytest

from cospal_agent.games.sorter.world_game import MODES
from cospal_agent.running.trial_log import read_log
from test.sorter.truth import write_true_log

BOARD = Path(__file__).parents[2] / "config" / "board.yaml"
LOG = Path(__file__).parents[1] / "samples" / "trials_v1.jsonl"


def test_solve_uses_the_rules_in_a_log_and_only_reads_it(cli, tmp_path):
    stored = write_true_log(tmp_path / "t.jsonl").read_bytes()
    lines = cli("solve", "t.jsonl", "--board", BOARD).stdout.splitlines()
    assert lines[-2:] == [
        "solved: 4 of 5 pieces are in holes after 5 moves",
        "turned_square stays out: each hole for it is taken, by square_1",
    ]
    assert (tmp_path / "t.jsonl").read_bytes() == stored


def test_explore_resumes_without_repeating_itself(cli, tmp_path):
    arguments = ["explore", "--strategy", "passive", "--attempts", 5, "-o", "t.jsonl"]
    cli(*arguments)
    second = cli(*arguments)
    assert "resuming from 5 trials" in second.stderr
    assert second.stdout.startswith("% passive: stopped after 10 attempts")
    assert len({entry.move for entry in read_log(tmp_path / "t.jsonl")}) == 10


def test_noise_never_gets_into_a_clean_log(cli, tmp_path):
    (tmp_path / "t.jsonl").write_bytes(LOG.read_bytes())
    refusal = cli("explore", "--log", "t.jsonl", "--noise", 0.1, status=2).stderr
    assert "holds trials of the world grid, not grid/noisy" in refusal
    assert (tmp_path / "t.jsonl").read_bytes() == LOG.read_bytes()


def test_a_version_1_log_gives_exact_rules_that_know_symmetries(cli, tmp_path, shared_data):
    faults = shared_data / "faults"
    (tmp_path / "t.jsonl").write_bytes((faults / "trials_446.jsonl").read_bytes())
    run = json.loads(cli("explore", "--log", "t.jsonl", "--attempts", 1, "--json").stdout)
    assert (run["attempts"], run["wrong_moves"]) == (447, 0)
    solution = cli("solve", "t.jsonl", "--board", faults / "turned_board.yaml").stdout
    assert solution.endswith("solved: 3 of 3 pieces are in holes after 3 moves\n")


def test_explore_compares_strategies_in_a_report(cli, tmp_path):
    strategies = ["--strategy", "curious", "--strategy", "passive"]
    output = cli(
        "explore", *strategies, "--attempts", 20, "--shape", "2x3x3", "--json", "--report", "r.html"
    ).stdout
    assert [json.loads(line)["strategy"] for line in output.splitlines()] == ["curious", "passive"]
    assert "passive" in (tmp_path / "r.html").read_text()


def test_solve_fails_when_the_rules_give_no_way(cli):
    solution = json.loads(
        cli("solve", LOG, "--sorter", "same-row", "--board", BOARD, "--json", status=1).stdout
    )
    assert not solution["complete"]
    assert "star_1" in [left["piece"] for left in solution["left"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explore", "--shape", "3x8"], "three numbers"),
        (["explore", "--shape", "100x100x100"], "limit of 2,000 cells"),
        (["explore", "--log", BOARD], "board.yaml: exists already, and is not a trial log"),
        (["solve", "missing.jsonl"], "missing.jsonl: No such file"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, message):
    (line,) = cli(*arguments, status=2).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("mode", "name"), [("positon(-entity, +x, +y, +z)", "positon/4"), ("not(is_hole(+x, +y))", "is_hole/2")]
)
def test_a_mode_of_a_predicate_that_no_board_has_is_refused(cli, tmp_path, mode, name):
    (tmp_path / "m.pl").write_text(f"{MODES.read_text()}:- modeb(1, {mode}).")
    (line,) = cli("explore", "--modes", "m.pl", status=2).stderr.splitlines()
    assert "m.pl: " in line and name in line


def test_modes_of_holes_suit_a_board_without_any(cli, tmp_path):
    (tmp_path / "b.yaml").write_text("pieces: [{kind: star, cell: [0, 0, 1]}]")
    cli("explore", "--modes", MODES, "--board", "b.yaml", "--attempts", 1)


@pytest.mark.parametrize(
    ("given", "output"),
    [("--board", "--report"), ("--modes", "--report"), ("--log", "--report"), ("--board", "--log")],
)
def test_explore_overwrites_no_input(cli, tmp_path, given, output):
    content = {"--board": BOARD, "--modes": MODES, "--log": LOG}[given].read_bytes()
    (tmp_path / "input").write_bytes(content)
    result = cli("explore", given, "input", output, tmp_path / "input", "--attempts", 1, status=2)
    assert "input: exists already" in result.stderr
    assert (tmp_path / "input").read_bytes() == content

from xml.etree import ElementTree

import pytest

from lab_common.room import Room
from test.reports.examples import Page, windows_of


@pytest.fixture(autouse=True)
def inputs(model, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no Graphviz program is needed
    model.save(tmp_path / "model.json")
    rows = (f"{w.label}\t{' '.join(map(str, w.symbols))}\n" for w in windows_of(Room(), count=2, seed=2))
    (tmp_path / "data.tsv").write_text("".join(rows))


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        ("learn data.tsv -o new.json", "Prototypes and automata"),
        ("evaluate model.json data.tsv", "Confusion matrix"),
        ("cross-validate data.tsv", "Cross-validation"),
        ("segment model.json data.tsv", "Timeline"),
        ("explore --attempts 20", "Learning curves"),
    ],
)
def test_a_command_writes_one_file_that_refers_to_no_other(cli, tmp_path, command, heading):
    cli(*command.split(), "--report", "out/report.html")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.html"]
    page = Page(tmp_path / "out" / "report.html")
    assert heading in page.text
    assert all(value.startswith("#") for key, value in page.attributes if key.endswith(("href", "src")))


def test_show_writes_svg_of_the_named_behaviours(cli, tmp_path):
    assert cli("show", "model.json", "CHASING", "-o", "model.svg").stderr == ""
    texts = {element.text for element in ElementTree.parse(tmp_path / "model.svg").iter()}
    assert "chasing" in texts
    assert any("% of the time, against" in text for text in filter(None, texts))
    assert "patrolling" not in texts


def test_a_report_that_cannot_be_written_is_named_and_the_result_is_kept(cli):
    result = cli("segment", "model.json", "data.tsv", "--report", "/dev/full", status=2)
    assert result.stderr.endswith("error: /dev/full: No space left on device\n")
    assert "chasing" in result.stdout

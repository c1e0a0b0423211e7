import subprocess
import sys

import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import ReadOptions, read, tsv
from test.recordings.helpers import contents


@pytest.fixture
def load(tmp_path):
    def load(text, alphabet=None, **options):
        (tmp_path / "runs.tsv").write_text(text, encoding="utf-8", newline="")
        return read(tmp_path / "runs.tsv", ReadOptions(**options), alphabet)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "chase\t0 1 15\nchase\t4 5\n",
        "\ufeffchase\t0  1 15 \r\n\r\n\t\r\n Chase \t4 5",
        'Runs of Tuesday\nLabel\tSymbols\n"chase"\t"aa ab dd"\n# again\nchase\tba bb\t\n',
        "label\ttoken sequence\nchase\t0 1 15\nchase\t4 5\n",
        "chase\t0\t1\t15\nchase\t4\t5\t\n",
    ],
)
def test_each_row_is_one_recording(load, text):
    data = load(text)
    assert (data.alphabet, contents(data)) == (Room(), [("chase", 0, [0, 1, 15]), ("chase", 3, [4, 5])])
    assert len({window.recording for window in data.windows}) == len(data.runs) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chase 0 1 2\n", "line 1: no tab"),
        ("chase 0 1 2\navoid\t0 1 2\n", "line 1: no tab"),
        ("chase\t0 1\navoid 1 2\n", "line 2: no tab"),
        ("0 1 2 3 4\tchase\n", "line 1: expected two columns"),
        ("chase\t0 1\tgood run\n", "line 1: expected two columns"),
        ("chase\t0 1\navoid\t\n", "line 2: a label with no symbols"),
        ("chase\t0,1,15\n", "line 1: put only spaces between"),
        ("\n", "holds no readings"),
    ],
)
def test_bad_rows_are_named(load, text, message):
    with pytest.raises(InputError, match=f"runs.tsv: {message}"):
        load(text)


@pytest.mark.parametrize("title", ["Activity\tSequence", "Run 3\t4 Jan 2027\nname\ttokens", "# note\tx"])
def test_a_title_with_a_tab_is_no_behaviour(load, title):
    data = load(f"{title}\nrest\t4\nchase\t{'4 5 ' * 60}\n")
    assert (data.alphabet, contents(data)) == (Room(), [("rest", 0, [4]), ("chase", 1, [4, 5] * 60)])


def test_symbols_that_are_no_tokens_make_a_plain_alphabet(load):
    data = load("a\tgo stop 3 go\n")
    assert (data.alphabet, contents(data)) == (("3", "go", "stop"), [("a", 0, [1, 2, 0, 1])])
    assert "line 1: 'go' is not a token" in data.notes[0]
    assert load("a\t10 2\n", plain=True).alphabet == ("2", "10")


def test_a_models_plain_alphabet_keeps_its_numbers_and_grows(load):
    data = load("\tb z a\n", alphabet=("a", "b"))
    assert (data.alphabet, contents(data)) == (("a", "b", "z"), [(None, 0, [1, 2, 0])])


def test_another_rooms_tokens_are_refused_by_name(load):
    with pytest.raises(InputError, match=r"line 2: '16' is not a token of a 4 x 3 m room of 2 x 2"):
        load("a\t1\na\t16\n", alphabet=Room())
    with pytest.raises(InputError, match=r"made for .* 2 x 2 sections .* not for .* 3 x 2 sections"):
        load("a\t1\n", alphabet=Room(), room=Room(columns=3))


def test_the_reserved_label_is_no_label(load):
    data = load("Unknown\t1 2\n")
    assert not data.labelled
    assert "reserved" in data.notes[0]


@pytest.mark.parametrize("limit", ["MAX_LINE", "MAX_SYMBOLS", "MAX_WINDOWS"])
def test_a_file_past_a_limit_is_refused(load, monkeypatch, limit):
    monkeypatch.setattr(tsv, limit, 3)
    with pytest.raises(InputError, match="more than the limit of 3"):
        load("a\t1 2 3 4\n" * 4)


def test_a_tsv_loads_no_library_for_other_formats(tmp_path):
    (tmp_path / "runs.tsv").write_text("a\t1 2\n")
    code = "import sys, mdl_learner.recordings as r; r.read('runs.tsv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"pandas", "rosbags", "mcap", "yaml", "pydantic", "rclpy"} & set(loaded)

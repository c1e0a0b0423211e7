import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.ilp import syntax
from cospal_agent.ilp.syntax import Real, Source, Term, Text, quote
from cospal_agent.ilp.task import read_task
from lab_common.errors import InputError

MODES = ":- modeh(1, good(+thing)).\n:- modeb(1, red(+thing)).\n"
CLEAN = MODES + "red(a).\nred(b).\n", "good(a).\ngood(b).\n", "good(c).\n"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "% a title\r" + text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("\n", "% größe\n"),
        lambda text: "/* a\nheader. */" + text.rstrip(),
        lambda text: text.replace("(", "( ").replace(")", "\u00a0)"),
        lambda text: text.replace("(a)", "('a')"),
    ],
    ids=["bom", "crlf", "cr", "blanks", "one-line", "comments", "no-last-newline", "spaces", "quotes"],
)
def test_files_as_people_save_them(save, write_task):
    assert read_task(write_task(*map(save, CLEAN))) == read_task(write_task(*CLEAN))


def test_progol_keeps_the_examples_in_one_file(write_task, tmp_path):
    (tmp_path / "one.pl").write_text(CLEAN[0] + CLEAN[1] + ":- good(c).")
    assert read_task(tmp_path / "one.pl") == read_task(write_task(*CLEAN))


@pytest.mark.parametrize("end", ["?\n", " ? ", "?% a note\n"])
def test_progol_ends_directives_with_a_question_mark(end, write_task, tmp_path):
    text = MODES.replace(".\n", end) + f":- dynamic red/1{end}red(a). red(b). {CLEAN[1]}:- good(c)?"
    (tmp_path / "one.pl").write_text(text)
    assert read_task(tmp_path / "one.pl") == read_task(write_task(*CLEAN))


@pytest.mark.parametrize("name", ["task", "task.f"])
def test_the_task_may_be_named_by_its_stem_or_its_examples(name, write_task, tmp_path):
    assert read_task(write_task(*CLEAN)) == read_task(tmp_path / name)


def test_consulted_files_are_read_once(write_task, tmp_path):
    (tmp_path / "facts.pl").write_text(":- [facts, 'task.b'].\n:- dynamic red/1, blue/1.\nred(a). red(b).")
    assert read_task(write_task(MODES + ":- [facts].", *CLEAN[1:])) == read_task(write_task(*CLEAN))


def test_a_determination_makes_alephs_mode_the_head(write_task):
    determined = CLEAN[0] + ":- determination(good/1, red/1).\n"
    aleph = determined.replace("modeh", "mode").replace("modeb", "mode")
    assert read_task(write_task(aleph, *CLEAN[1:])) == read_task(write_task(determined, *CLEAN[1:]))
    for more, message in [("good/1, good/1", "recursion"), ("red/1, good/1", "good/1 and red/1 could each")]:
        with pytest.raises(InputError, match=message):
            read_task(write_task(f"{aleph}:- determination({more}).", *CLEAN[1:]))


def test_determinations_select_modes_and_a_mode_without_facts_is_noted(write_task):
    more = ":- modeb(1, big(+thing)). :- modeb(1, old(+thing)). big(a).\n"
    more += ":- determination(good/1, red/1). :- determination(good/1, old/1).\n"
    task = read_task(write_task(CLEAN[0] + more, *CLEAN[1:]))
    assert [mode.name for mode in task.bias.body] == ["red"]
    assert "old/1 has a mode but no facts" in task.notes[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("warm(X) :- red(X).", "rules are not supported, but warm/1 has one"),
        ("red(X).", "variables in facts are not supported, but red/1 has X"),
        ("red([a]).", "lists and compound terms are not supported, but red/1"),
        (":- lazy_evaluate(red/1).", "the directive lazy_evaluate/1 is not supported"),
        (":- set(minacc, 0.8).", "the setting minacc is not supported"),
        (":- set(noise, many).", "the setting noise needs a whole number"),
        (":- modeb(1, +n < +n).", "arithmetic (<) is not supported"),
        (":- modeb(1, red(thing)).", "must be +type, -type or #type"),
        (":- modeb(0, red(+thing)).", "recall"),
        (":- modeh(1, bad(+thing)).", "a second modeh is not supported"),
        (":- [missing].", "there is no file missing"),
        ("red(c)\nred(d).", "expected a full stop but found 'red'"),
        ("red(c), red(d).", "joined by a comma"),
        (":- .", "nothing follows :-"),
        ("red(c)", "no full stop"),
        ("red('c).", "a quote is never closed"),
        ("/* red(c).", "a comment is never closed"),
        ("red(\u2018c\u2019).", "unexpected character '\u2018'"),
        ("Red(c).", "expected a full stop but found '('"),
        ("red(" * 10_000, "limit of 10000 tokens"),
        ("red(" * 60 + "a" + ")" * 60 + ".", "nested deeper than the limit of 50"),
        (":- " + "- " * 4000 + "a.", "nested deeper than the limit of 50"),
        ("red(" + "9" * 5000 + ").", "too large"),
        ("red(1e999).", "too large"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals_name_the_file_the_line_and_the_cause(line, message, write_task):
    with pytest.raises(InputError, match=r"task\.b: line 5: ") as error:
        read_task(write_task(CLEAN[0] + line, *CLEAN[1:]))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (("red(a).", *CLEAN[1:]), "task.b: no modeh"),
        ((CLEAN[0] + ":- modeb(1, good(+thing)).", *CLEAN[1:]), "task.b: recursion is not supported"),
        ((CLEAN[0], "good(a).\ngood(a, b).", CLEAN[2]), "task.f: line 2: expected an example of good/1"),
        ((*CLEAN[:2], "% none\n"), "task.n: no examples of good/1"),
        ((CLEAN[0].encode("utf-16"), *CLEAN[1:]), "task.b: line 1: not UTF-8"),
    ],
    ids=["no-head", "recursion", "other-example", "no-negatives", "utf-16"],
)
def test_the_command_refuses_in_one_line(texts, message, write_task, cli):
    result = cli("induce", write_task(*texts), status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_file_past_the_size_limit_is_refused(write_task, monkeypatch):
    monkeypatch.setattr(syntax, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_task(write_task(" " * 2**21, "", ""))


CONSTANTS = st.one_of(
    st.text(),
    st.integers(-(10**30), 10**30),
    st.text().map(Text),
    st.builds(Real, st.floats(allow_nan=False, allow_infinity=False)),
)


@given(st.lists(CONSTANTS, min_size=1, max_size=4))
def test_printed_constants_read_back(tmp_path_factory, constants):
    path = tmp_path_factory.getbasetemp() / "constants.pl"
    path.write_bytes(f"f({', '.join(map(quote, constants))}).".encode())
    assert list(Source(path).clauses()) == [Term("f", tuple(constants))]

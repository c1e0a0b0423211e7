import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.ilp import reader
from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.syntax import CONS, INFIX, LIST, PREFIX, PrologString, Real, Term, compound, quote
from cospal_agent.ilp.task import read_bias, read_task
from lab_common.errors import InputError

GOOD = "good", 1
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
    (tmp_path / "facts.pl").write_text(":- [facts, 'task.b'].\n:- dynamic red/1, good/1.\nred(a). red(b).")
    assert read_task(write_task(MODES + ":- [facts].", *CLEAN[1:])) == read_task(write_task(*CLEAN))


def test_alephs_one_file_form(write_task, tmp_path):
    (tmp_path / "one.pl").write_text(
        ":- use_module(library(aleph)). :- if(current_predicate(shown/1)). red(c). :- endif. :- aleph.\n"
        f":- aleph_set(nodes, 50). {MODES} :- begin_bg. red(a). red(b). :- end_bg.\n"
        f":- begin_in_pos. {CLEAN[1]} :- end_in_pos. :- begin_in_neg. {CLEAN[2]} :- end_in_neg."
    )
    assert read_task(tmp_path / "one.pl") == read_task(write_task(*CLEAN))


def test_a_directive_is_never_run(write_task, tmp_path):
    path = write_task(f"{CLEAN[0]}:- shell('touch {tmp_path}/ran').\n:- set(nosie, 3).", *CLEAN[1:])
    assert [note.removeprefix(f"{path}: ") for note in read_task(path).notes] == [
        "line 5: the directive shell/1 is ignored",
        "line 6: the setting nosie is ignored",
    ]
    with pytest.raises(InputError, match="line 5: the directive shell/1 is not supported"):
        read_bias(path)
    assert not (tmp_path / "ran").exists()


def test_without_negatives_other_outputs_are_wrong(write_task):
    modes = ":- modeh(1, kind(+thing, -kind)). :- modeb(1, red(+thing)). red(a)."
    task = read_task(write_task(modes, "kind(a, hot). kind(b, cold).", ""))
    assert task.negatives == {("kind", 2): [("a", "cold"), ("b", "hot")]}


def test_a_determination_makes_alephs_mode_the_head(write_task):
    determined = CLEAN[0] + ":- determination(good/1, red/1).\n"
    aleph = determined.replace("modeh", "mode").replace("modeb", "mode")
    first, second = (read_task(write_task(text, *CLEAN[1:])).bias.about(GOOD) for text in (aleph, determined))
    assert first == second


def test_determinations_select_modes_and_a_mode_without_facts_is_noted(write_task):
    more = ":- modeb(1, big(+thing)). :- modeb(1, old(+thing)). big(a).\n"
    more += ":- determination(good/1, red/1). :- determination(good/1, old/1).\n"
    task = read_task(write_task(CLEAN[0] + more, *CLEAN[1:]))
    assert [mode.name for mode in task.bias.about(GOOD).body] == ["red", "old"]
    assert "old/1 has a mode but no facts" in task.notes[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3 :- red(a).", "a rule must begin with a predicate's name"),
        (":- set(minacc, 80).", "the setting minacc needs a number from 0 to 1"),
        (":- set(abduce, true).", "abduction, which is not supported"),
        (":- set(noise, many).", "the setting noise needs a whole number"),
        (":- modeb(1, red(thing)).", "must be +type, -type or #type"),
        (":- modeb(1, +list = [-any|_]).", "must be +type, -type or #type"),
        (":- modeb(0, red(+thing)).", "recall"),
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
        ("red(" * 160 + "a" + ")" * 160 + ".", "nested deeper than the limit of 150"),
        (":- " + "- " * 4000 + "a.", "nested deeper than the limit of 150"),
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
        ((CLEAN[0], "good(X).", CLEAN[2]), "task.f: line 1: an example cannot have variables"),
        ((CLEAN[0], "good(a).\ngood(a, b).", CLEAN[2]), "task.f: line 2: expected an example of good/1"),
        ((*CLEAN[:2], "% none\n"), "task.n: no examples of good/1"),
        ((CLEAN[0].encode("utf-16"), *CLEAN[1:]), "task.b: line 1: not UTF-8"),
    ],
    ids=["no-head", "variable", "other-example", "no-negatives", "utf-16"],
)
def test_the_command_refuses_in_one_line(texts, message, write_task, cli):
    result = cli("induce", write_task(*texts), status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_file_past_the_size_limit_is_refused(write_task, monkeypatch):
    monkeypatch.setattr(reader, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_task(write_task(" " * 2**21, "", ""))


CONSTANTS = st.one_of(
    st.text(),
    st.integers(-(10**30), 10**30),
    st.text().map(PrologString),
    st.builds(Real, st.floats(allow_nan=False, allow_infinity=False)),
)


NAMES = st.sampled_from([*INFIX, *PREFIX, "f", "{}", "A b"])
TERMS = st.recursive(
    CONSTANTS | NAMES,
    lambda terms: (
        st.builds(compound, NAMES | st.just(LIST), st.lists(terms, min_size=1, max_size=2))
        | st.builds(compound, st.just(CONS), st.lists(terms, min_size=2, max_size=3))
    ),
    max_leaves=6,
)


@given(st.lists(TERMS, min_size=1, max_size=4))
def test_printed_terms_read_back(tmp_path_factory, constants):
    path = tmp_path_factory.getbasetemp() / "constants.pl"
    path.write_bytes(f"f({', '.join(map(quote, constants))}).".encode())
    assert list(PrologFile(path).clauses()) == [Term("f", tuple(constants))]

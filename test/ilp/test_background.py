from pathlib import Path
from random import Random

import pytest

from cospal_agent.ilp.background.program import Program
from cospal_agent.ilp.background.tabling import Tabling
from cospal_agent.ilp.derive import derive
from cospal_agent.ilp.reader import PrologFile
from cospal_agent.ilp.syntax import quote
from cospal_agent.ilp.task import read_bias
from lab_common.errors import InputError
from test.ilp.prolog import ask, needs_prolog

RULES = """
e(a, b). e(b, c). e(a, c). w(a, 2). w(b, 2). w(c, 1.5). w(X, 0) :- e(X, c).
first(X, [X|_]) :- !.
first(X, [_|T]) :- first(X, T).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).
sign(X, S) :- (X > 0 -> S = up ; X < 0 -> S = down ; S = none).
cut(X) :- (e(X, _), ! ; X = z).
cut(y).
even(0).
even(N) :- N > 0, M is N - 1, \\+ even(M).
same(X, X).
double(X, Y) :- Y is 2 * X.
noun --> [dog] | [big], noun.
s(N) --> [the], noun, !, ([runs] -> {N = 1} ; \\+ [sits], [], {N = 0}).
digits --> "12".
"""
# Each gives values to X.
GOALS = r"""
first(X, [p, q]) | first(f(X), [g(1), f(2), f(3)]) | app(X, _, [1, 2]) | app(_, [X], [1, 2, 3]) | cut(X)
member(N, [-2, 0, 1.5]), sign(N, X) | between(0, 6, X), even(X) | same(X, Y), Y = 3 | X = [H|T], T = [], H = 1
e(X, _), \+ e(_, X) | w(X, W), not(W > 1) | between(1, inf, X), X * X > 50, ! | once(e(X, _)) | X = 0'a
findall(W, w(_, W), X) | aggregate_all(sum(W), w(_, W), X) | aggregate_all(count, e(_, _), X) | X = 0x1F
bagof(Y, e(Z, Y), L), X = Z-L | setof(Y, Z^e(Z, Y), X) | forall(e(a, Y), atom(Y)), X = yes | X = "a\tb"
member(E, [7/2, 6/2, -7//2, -7 mod 2, -7 rem 2, 2**3, 2** -1.0, 2^10, round(-2.5), max(1, 2.5)]), X is E
member(E, [1-2-3, 2^3^2, - 1 + 2, abs(-3), 5 div -2, sqrt(2), 1 << 4, sign(-2.0), truncate(1.7)]), X is E
msort([b, 1, f(a), 1.0, [z], g(a, b), a, 2], X) | sort([c, a, c], X) | compare(X, [a, b], [a]) | succ(X, 4)
select(X, [a, b], _) | permutation([1, 2, 3], X) | nth1(X, [a, b, a], a) | last([1, 2], X) | append(X, _, [a])
intersection([a, b], [b, c], X) | union([a, b], [b, c], X) | delete([a, b, a], a, X) | numlist(1, 3, X)
maplist(double, [1, 2], X) | foldl(plus, [1, 2], 0, X) | exclude(atom, [a, 1], X) | max_list([1, 3, 2], X)
f(a, b) =.. X | X =.. [g, 1] | functor(f(a), _, X) | arg(X, f(a, b), b) | name(d12, [_|C]), name(X, C)
phrase(noun, [big, big, dog, a], X) | s(X, [the, dog, runs], []) | s(X, [the, big, dog], _)
s(X, [the, dog, sits], _) | sub_atom(abc, _, 2, _, X) | sub_atom(abab, X, _, _, b) | max_member(X, [a, 1, c])
atom_concat(X, _, ab) | atom_chars(abc, X) | atom_number('1.5', X) | length([a], X) | X = a, dif(X, b)
phrase(digits, X)
"""


def tables(text):
    program, source = Program(), PrologFile(Path("rules.pl"), text=text)
    for clause in source.clauses():
        program.add(clause, source)
    return Tabling(program, max_steps=20_000)


def disagreements(folder, text, calls):
    """Prolog prints each predicate for which its answers are not ours."""
    ours = tables(text)
    for name in calls:
        text += f"\nours({name}, [{', '.join(quote(row[0]) for row in ours.answers(name, [None]))}])."
    goal = "forall((ours(P, O), findall(X, call(P, X), L), sort(L, S), \\+ msort(O, S)), print(P-S-O))"
    return ask(folder, text, goal)


@needs_prolog
def test_rules_and_built_ins_answer_as_in_prolog(tmp_path):
    goals = [goal for line in GOALS.strip().splitlines() for goal in line.split(" | ")]
    text = RULES + "".join(f"g{number}(X) :- {goal}.\n" for number, goal in enumerate(goals))
    assert not disagreements(tmp_path, text, [f"g{number}" for number in range(len(goals))])


@needs_prolog
def test_random_recursive_rules_answer_as_under_tabling(tmp_path):
    """Left, double and mutual recursion, over graphs with cycles."""
    rng, text = Random(0), ""
    for case in range(40):
        edge, *names = (f"{name}{case}" for name in "epqr")
        text += "".join(f"{edge}({rng.randrange(6)}, {rng.randrange(6)}).\n" for _ in range(7))
        for name in names:
            for _ in range(rng.randint(1, 2)):
                first, second = rng.choices([edge, *names], k=2)
                text += f"{name}(X, Y) :- {first}({rng.choice(['X, Z', 'Z, X'])}), {second}(Z, Y).\n"
            text += f"{name}(X, Y) :- {rng.choice([edge, *names])}(X, Y).\n"
        text += f"g{case}(X-Y) :- between(0, 5, X), (p{case}(X, Y) ; q{case}(Y, X)).\n"
    tabled = "".join(f":- table p{case}/2, q{case}/2, r{case}/2.\n" for case in range(40))
    assert not disagreements(tmp_path, tabled + text, [f"g{case}" for case in range(40)])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("p(X) :- Y is X + 1, p(Y).", "may never end"),
        ("p(X) :- p(f(X, X)).", "may never end"),
        ("p(X) :- p([X]).", "may never end"),
        ("p(X) :- n(Y), Y < X. n(1). n(Y) :- n(Z), Y is Z + 1.", "may never end"),
        ("p(X) :- between(X, inf, Y), Y < 0.", "may never end"),
        ("p(X) :- atom_concat(X, X, Y), p(Y).", "may never end"),
        ("p(X) :- Y is X * X + 1, p(Y).", "too large"),
        ("p(_) :- _ is 9 ^ 9 ^ 9.", "undefined"),
        ("p(X) :- Y = f(Y), p(Y-X).", "holds itself"),
        ("p(X) :- \\+ p(X).", "its own negation"),
        ("p(X) :- X > _.", "no value"),
        ("p(X) :- X > many.", "many is not a number"),
        ("p(X) :- _ is X / 0.", "undefined"),
        ("p(_) :- shell('true').", "shell/1, which is neither defined nor built in"),
        ("p(X) :- assertz(X).", "assertz/1, which is neither"),
        ("p(X) :- last(X, _).", "needs a list"),
        ("p(X) :- call(X).", "not a goal"),
    ],
)
def test_a_rule_that_cannot_be_evaluated_is_named(rules, cause):
    with pytest.raises(
        InputError, match=rf"^rules.pl: line 2: [pn]/1 cannot be evaluated for p\(1\): .*{cause}"
    ):
        tables(f"fine.\n{rules}").answers("p", [1])


def test_a_modes_file_derives_facts_for_a_state(tmp_path):
    (tmp_path / "modes.pl").write_text("""
        :- modeb(1, on(+block, -block)). :- modeb(1, clear(+block)). :- modeb(*, above(+block, -block)).
        :- modeb(1, heavy(+block)). :- modeb(1, red(+block)).
        clear(X) :- \\+ on(_, X), \\+ held(X).
        above(X, Y) :- above(X, Z), on(Z, Y) ; on(X, Y).
        heavy(X) :- mass(X, M), M > 1.
        red(c).
        unused(X) :- X is broken.""")
    state = [("on", ("a", "b")), ("on", ("b", "c")), ("mass", ("a", 1.5)), ("mass", ("b", 1))]
    assert sorted(derive(read_bias(tmp_path / "modes.pl"), state, {"block": "abcd"}, [("held", 1)])) == [
        *(("above", tuple(pair)) for pair in ("ab", "ac", "bc")),
        ("clear", ("a",)),
        ("clear", ("d",)),
        ("heavy", ("a",)),
        ("red", ("c",)),
    ]


@pytest.mark.parametrize("rule", ["1 --> a.", "a --> 1.", "a, [b] --> c.", "a --> [b|_].", "a --> X, b(X)."])
def test_a_grammar_rule_that_cannot_be_translated_is_refused(rule):
    with pytest.raises(InputError, match="line 1: a grammar rule needs"):
        tables(rule)

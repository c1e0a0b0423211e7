from itertools import product
from random import Random

import pytest

from benchmarks.induction import score
from cospal_agent.ilp import induction
from cospal_agent.ilp.bindings import covers
from cospal_agent.ilp.facts import Facts
from cospal_agent.ilp.printing import WrittenClause, program
from cospal_agent.ilp.task import read_task
from test.ilp.prolog import ask, clauses, needs_prolog

PARENTS = [(f"p{child // 2}", f"p{child}") for child in range(2, 24)]
PEOPLE = [f"p{number}" for number in range(1, 24)]
FAMILY = "".join(f"parent({parent}, {child}).\n" for parent, child in PARENTS)
PARENT_MODES = ":- modeb(*, parent(+person, -person)).\n:- modeb(*, parent(-person, +person)).\n"


def examples(name, rows, truth):
    rows = list(rows)
    return ["".join(f"{name}({', '.join(row)}).\n" for row in rows if truth(*row) == kind) for kind in (1, 0)]


def parent_of(person):
    return next((parent for parent, child in PARENTS if child == person), None)


def grandparents():
    background = ":- modeh(1, grandparent(+person, +person)).\n" + PARENT_MODES + FAMILY
    pairs = product(PEOPLE, repeat=2)
    return background, *examples("grandparent", pairs, lambda a, b: parent_of(parent_of(b)) == a)


def test_a_chain_through_a_new_variable(learn):
    assert clauses(learn(*grandparents())) == ["grandparent(A, B) :- parent(C, B), parent(A, C)"]


def test_equality_and_inequality(learn):
    modes = ":- modeh(1, sibling(+person, +person)).\n:- modeb(1, +person \\= +person).\n" + PARENT_MODES
    texts = examples(
        "sibling", product(PEOPLE, repeat=2), lambda a, b: a != b and parent_of(a) == parent_of(b)
    )
    assert clauses(learn(modes + FAMILY, *texts)) == ["sibling(A, B) :- parent(C, A), parent(C, B), A \\== B"]


def test_negation_with_an_anonymous_variable(learn):
    modes = ":- modeh(1, childless(+person)).\n:- modeb(1, not(parent(+person, -person))).\n"
    texts = examples("childless", zip(PEOPLE), lambda a: a not in dict(PARENTS))
    assert clauses(learn(modes + FAMILY, *texts)) == ["childless(A) :- \\+ parent(A, _)"]


def test_constants_in_the_body_and_the_head(learn):
    modes = ":- modeh(1, class(+animal, #class)).\n:- modeb(1, coat(+animal, #coat)).\n"
    coats = {"cat": "fur", "dog": "fur", "bat": "fur", "owl": "'Down'", "hen": "'Down'", "emu": "'Down'"}
    facts = "".join(f"coat({animal}, {coat}).\n" for animal, coat in coats.items())
    texts = examples(
        "class", product(coats, ["bird", "mammal"]), lambda a, c: (coats[a] == "fur") == (c > "c")
    )
    assert clauses(learn(modes + facts, *texts)) == [
        "class(A, B) :- coat(A, 'Down'), B = bird",
        "class(A, B) :- coat(A, fur), B = mammal",
    ]


def test_a_constant_beside_an_output(learn):
    modes = (
        ":- modeh(1, active(+drug)).\n:- modeb(*, atom(+drug, -atom, #element)).\n:- modeb(1, free(+atom)).\n"
    )
    kinds = list(product(["c", "n", "o"], repeat=2))
    facts = "".join(
        f"atom(d{n}, a{n}, {a}). atom(d{n}, b{n}, {b}). free(a{n}).\n" for n, (a, b) in enumerate(kinds)
    )
    texts = examples("active", zip(f"d{n}" for n in range(9)), lambda drug: kinds[int(drug[1])][0] == "n")
    assert clauses(learn(modes + facts, *texts)) == ["active(A) :- atom(A, B, n), free(B)"]


def test_wrong_examples_are_tolerated_when_noise_is_set(learn):
    background, positives, negatives = grandparents()
    texts = positives + "grandparent(p9, p3).\n", negatives + positives.splitlines()[0]
    assert clauses(learn(":- set(noise, 2).\n" + background, *texts)) == clauses(learn(*grandparents()))


def test_clause_length_is_kept(learn):
    background, *texts = grandparents()
    assert clauses(learn(":- set(clauselength, 2).\n" + background, *texts)) == ["grandparent(_, _) :- fail"]


def test_examples_outside_the_first_window_count(learn, monkeypatch):
    whole = learn(*grandparents())
    monkeypatch.setattr(induction, "WINDOW", 6)
    assert clauses(learn(*grandparents())) == clauses(whole)


def test_exploding_bindings_are_skipped_with_a_warning(cli, write_task):
    facts = "".join(f"part({whole}, n{n}).\n" for whole in "ab" for n in range(600))
    result = cli(
        "induce", write_task(":- modeh(1, f(+w)).\n:- modeb(*, part(+w, -p)).\n" + facts, "f(a).", "f(b).")
    )
    assert "too many values" in result.stderr
    assert "Covers 0 of 1 positive" in result.stdout


def test_a_mode_with_countless_calls_is_cut_short(learn):
    places, row = ", ".join(["+t"] * 16), ", ".join("a" * 16)
    modes = f":- modeh(1, f({places})). :- modeb(1, g({places})). g({row})."
    assert "g(" in learn(modes, f"f({row}).", f"f({row.replace('a', 'b')}).").split(":-")[1]


@needs_prolog
@pytest.mark.parametrize("seed", range(3))
def test_prolog_agrees_on_theories_of_random_tasks(seed, write_task, tmp_path):
    """Random labels force long clauses that use every kind of literal."""
    rng, things = Random(seed), ["a", "b", "c", "d", "'E f'", "7", "-2", "1.5"]
    modes = """:- modeh(1, f(+t, +t)). :- set(negation, all).
        :- set(clauselength, 6). :- modeb(*, edge(+t, -t)).
        :- modeb(1, next(+t, -t)). :- modeb(1, red(+t)). :- modeb(1, size(+t, -n)). :- modeb(1, +n = #n).\n"""
    facts = [f"edge({rng.choice(things)}, {rng.choice(things)})" for _ in range(12)]
    facts += [f"next({thing}, {rng.choice(things)})" for thing in rng.sample(things, 6)]
    facts += [f"size({thing}, {rng.randrange(3)})" for thing in rng.sample(things, 6)]
    background = "".join(f"{fact}.\n" for fact in [*facts, *(f"red({t})" for t in rng.sample(things, 4))])
    pairs = list(product(things, repeat=2))
    chosen = rng.sample(pairs, 4)
    task = read_task(write_task(modes + background, *examples("f", pairs, lambda *pair: pair in chosen)))
    learned = induction.induce(task).clauses
    rows = task.positives["f", 2] + task.negatives["f", 2]
    index = Facts(
        [(p[0], r) for p in task.bias.background for r in task.bias.background.facts(p)],
        [value for row in rows for value in row],
    )
    ours = sum(covers(clause, index, index.code(sum(rows, ())).reshape(-1, 2)) for clause in learned) > 0
    theory = program([WrittenClause(clause, task.bias) for clause in learned], task.bias)
    goals = ", ".join(f"f({a}, {b})" for a, b in sorted(pairs, key=lambda pair: pair not in chosen))
    answers = ask(tmp_path, background + theory, f"forall(member(G, [{goals}]), (G -> write(1) ; write(0)))")
    assert answers == "".join(str(int(covered)) for covered in ours)
    assert "1" in answers[:4]
    assert "1" not in answers[4:]


@needs_prolog
@pytest.mark.parametrize(("name", "f1"), [("zendo1", 1), ("trains2", 1), ("imdb3", 1), ("sorter", 0.99)])
def test_benchmark_tasks(name, f1, cli, shared_data):
    task = shared_data / "ilp" / name / f"{name}.b"
    assert score(task, cli("induce", task).stdout)[1] >= f1


@needs_prolog
@pytest.mark.parametrize("atom", ["table", "dynamic", "mod", "is", "'-'", "':-'", "','", r"'\\+'"])
@pytest.mark.parametrize("relation", ["=", "\\="])
def test_a_constant_that_is_an_operator_loads_in_prolog(atom, relation, learn, tmp_path):
    modes = f":- modeh(1, f(+t, +t)). :- modeb(1, +t {relation} #t)."
    pairs = product([atom, "a", "b", "c"], repeat=2)
    learned = learn(modes, *examples("f", pairs, lambda first, _: (first == atom) == (relation == "=")))
    assert f"= ({atom})" in learned
    answer = ask(tmp_path, learned, f"forall((member(X, [{atom}, a]), f(X, a)), write(yes))")
    assert answer == "yes"

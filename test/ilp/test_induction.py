from itertools import product
from random import Random

import pytest

from benchmarks.induction import score
from cospal_agent.ilp.inducer import induction
from cospal_agent.ilp.task import read_task
from lab_common.errors import InputError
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


@pytest.mark.parametrize("wrong", [1, 3])
def test_wrong_examples_are_priced_with_no_setting(wrong, learn):
    rng = Random(wrong)
    parents = {f"p{child}": f"p{rng.randrange(child)}" for child in range(1, 200)}
    background = ":- modeh(1, g(+person, +person)).\n" + PARENT_MODES
    background += "".join(f"parent({parent}, {child}).\n" for child, parent in parents.items())
    true = [(parents[parent], child) for child, parent in parents.items() if parent in parents]
    pairs = dict.fromkeys(true + [tuple(rng.sample(list(parents), 2)) for _ in range(200)])
    flipped = rng.sample(true, wrong) + rng.sample([pair for pair in pairs if pair not in true], wrong)
    texts = examples("g", pairs, lambda *pair: (pair in true) != (pair in flipped))
    assert clauses(learn(background, *texts)) == ["g(A, B) :- parent(C, B), parent(A, C)"]


def test_minacc_is_kept(learn):
    background = ":- modeh(1, f(+t)). :- modeb(1, red(+t)). red(N) :- N < 100."
    texts = examples("f", zip(map(str, range(300))), lambda n: int(n) < 100 and int(n) % 10 > 0)
    assert clauses(learn(":- set(minacc, 0.9). " + background, *texts)) == ["f(T1) :- red(T1)"]
    assert clauses(learn(":- set(minacc, 0.95). " + background, *texts)) == ["f(_) :- fail"]


@pytest.mark.parametrize(
    ("modes", "expected"),
    [
        (["gteq(+kg, #kg)", "lteq(+kg, #kg)"], "gteq(B, 137.5), lteq(B, 301.5)"),
        (["+kg > #kg", "#kg > +kg"], "B > 136.5, 302.5 > B"),
    ],
)
def test_thresholds_are_cut_exactly(modes, expected, learn):
    background = ":- modeh(1, fits(+box)). :- modeb(1, mass(+box, -kg)).\n"
    background += "".join(f":- modeb(1, {mode}).\n" for mode in modes)
    background += "gteq(X, Y) :- number(Y), X >= Y, !. gteq(X, X). lteq(X, Y) :- X =< Y.\n"
    background += "".join(f"mass(b{n}, {n}.5).\n" for n in range(500))
    texts = examples("fits", zip(f"b{n}" for n in range(500)), lambda box: 137 <= int(box[1:]) <= 301)
    assert clauses(learn(background, *texts)) == [f"fits(A) :- mass(A, B), {expected}"]


def test_a_rule_is_run_with_each_constant(learn):
    background = (
        ":- modeh(1, f(+num)). :- modeb(1, divides(#factor, +num)). divides(D, N) :- N mod D =:= 0.\n"
    )
    texts = examples("f", zip(map(str, range(1, 30))), lambda n: int(n) % 3 == 0)
    assert clauses(learn(background + "factor(2). factor(3). factor(5).", *texts)) == [
        "f(A) :- divides(3, A)"
    ]


def test_only_a_needed_rule_can_stop_a_task(learn):
    background, *texts = grandparents()
    background += "old(X) :- born(X, Year), Year < 1950.\n"
    assert len(clauses(learn(background, *texts))) == 1
    with pytest.raises(InputError, match=r"line 26: old/1 cannot be evaluated .* born/2"):
        learn(background + ":- modeb(1, old(+person)).", *texts)


def test_a_target_may_call_another(learn):
    background, *texts = grandparents()
    modes = ":- modeh(1, elder(+person, +person)). :- modeb(*, grandparent(+person, -person)).\n"
    modes += ":- determination(elder/2, grandparent/2). :- determination(grandparent/2, parent/2).\n"
    more = examples("elder", product(PEOPLE, repeat=2), lambda a, b: int(b[1:]) // 16 == int(a[1:]))
    assert clauses(learn(modes + background, *map(str.__add__, texts, more))) == [
        "elder(A, B) :- grandparent(A, C), grandparent(C, B)",
        "grandparent(A, B) :- parent(C, B), parent(A, C)",
    ]


def test_ancestor_from_a_few_examples(learn):
    modes = ":- modeh(1, anc(+person, -person)). :- modeb(*, anc(+person, -person)).\n"
    pairs = Random(0).sample(list(product(PEOPLE, repeat=2)), 150)
    texts = examples("anc", pairs, lambda a, b: any(int(b[1:]) >> up == int(a[1:]) for up in range(1, 6)))
    assert clauses(learn(modes + ":- modeb(*, parent(+person, -person)).\n" + FAMILY, *texts)) == [
        "anc(A, B) :- parent(A, B)",
        "anc(A, B) :- parent(A, C), anc(C, B)",
    ]


def test_a_recursion_may_take_two_steps(learn):
    modes = ":- modeh(1, even(+num)). :- modeh(1, even(0)).\n"
    modes += ":- modeb(1, even(+num)). :- modeb(1, succ(-num, +num))."
    assert clauses(learn(modes, *examples("even", zip(map(str, range(20))), lambda n: int(n) % 2 == 0))) == [
        "even(A) :- A = 0",
        "even(A) :- succ(B, A), succ(C, B), even(C)",
    ]


def test_the_search_reports_its_progress(write_task):
    reports = []
    induction.induce(read_task(write_task(*grandparents())), progress=lambda *pair: reports.append(pair))
    shares = [done / total for done, total in reports]
    assert 0 < shares[0] < shares[-1] < 1


@needs_prolog
def test_recursion_with_a_condition_is_tabled_on_a_cycle(learn, tmp_path):
    rng = Random(1)
    doors = [(n, (n + step) % 12) for n in range(12) for step in (1, -1)]
    lit = set(range(12)) - {0, 5}
    background = "".join([*(f"door({a}, {b}).\n" for a, b in doors), *(f"lit({n}).\n" for n in lit)])
    modes = ":- modeh(1, way(+room, +room)). :- modeb(1, way(+room, +room)).\n"
    modes += ":- modeb(*, door(+room, -room)). :- modeb(1, lit(+room)).\n"
    ways = set(doors)
    for _ in range(12):
        ways |= {(a, c) for a, b in doors for start, c in ways if start == b and b in lit}
    pairs = rng.sample([(str(a), str(b)) for a, b in product(range(12), repeat=2)], 120)
    theory = learn(modes + background, *examples("way", pairs, lambda a, b: (int(a), int(b)) in ways))
    goal = "forall((between(0, 11, A), between(0, 11, B), once(way(A, B))), format('~d ~d~n', [A, B]))"
    assert {
        tuple(map(int, line.split())) for line in ask(tmp_path, background + theory, goal).splitlines()
    } == ways


@pytest.mark.parametrize(
    "modes",
    [
        ":- modeh(*, mem(+any, +list)). :- modeb(1, +list = [-any|-list]). :- modeb(*, mem(+any, +list)).",
        ":- modeh(*, mem(+any, [+any|+list])). :- modeh(*, mem(+any, +list)). :- modeb(*, mem(+any, +list)).",
    ],
)
def test_modes_take_lists_apart(modes, learn):
    lists = [f"[{', '.join(items)}]" for size in range(1, 4) for items in product("abc", repeat=size)]
    texts = examples("mem", product("ab", lists), lambda item, items: item in items)
    assert clauses(learn(modes, *texts)) == ["mem(A, B) :- B = [A|_]", "mem(A, B) :- B = [_|C], mem(A, C)"]


@pytest.mark.parametrize(
    "name",
    ["background_rule.b", "minacc.b", "one_file.pl", "threshold.b", "unused_type_rule.b", "noisy_family"],
)
def test_alephs_usual_forms(name, shared_data):
    path = shared_data / "ilp" / ("forms" if "." in name else name) / name
    (learned,) = induction.induce(read_task(path))
    heavy, gp = "heavy(A) :- mass(A, B), gteq(B, 7)", "gp(P1, P2) :- parent(P1, P3), parent(P3, P2)"
    assert clauses(learned.text) == [heavy if name == "threshold.b" else gp]


def test_clause_length_is_kept(learn):
    background, *texts = grandparents()
    assert clauses(learn(":- set(clauselength, 2).\n" + background, *texts)) == ["grandparent(_, _) :- fail"]


def test_examples_outside_the_first_window_count(learn, monkeypatch):
    whole = learn(*grandparents())
    monkeypatch.setattr(induction, "WINDOW", 6)
    assert clauses(learn(*grandparents())) == clauses(whole)


def test_a_clause_that_the_window_flatters_is_dropped(learn, monkeypatch):
    monkeypatch.setattr(induction, "WINDOW", 40)
    texts = examples("f", zip(map(str, range(2000))), lambda n: int(n) % 50 == 0)
    assert clauses(learn(":- modeh(1, f(+t)). :- modeb(1, red(+t)). red(N) :- N mod 5 =:= 0.", *texts)) == [
        "f(_) :- fail"
    ]


def test_exploding_bindings_are_skipped_with_a_warning(cli, write_task):
    facts = "part(_, N) :- between(1, 80000, N)."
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
    background += "far(X, Y) :- edge(X, Z), edge(Z, Y), !.\nleast(N, M) :- N >= M.\n"
    modes += ":- set(noise, 0). :- modeb(1, far(+t, -t)). :- modeb(1, least(+n, #n)).\n"
    task = read_task(write_task(modes + background, *examples("f", pairs, lambda *pair: pair in chosen)))
    (learned,) = induction.induce(task)
    goals = ", ".join(f"f({a}, {b})" for a, b in sorted(pairs, key=lambda pair: pair not in chosen))
    goal = f"forall(member(G, [{goals}]), (G -> write(1) ; write(0)))"
    answers = ask(tmp_path, background + learned.text, goal)
    assert answers[:4].count("1") == learned.positives[0] > 0
    assert answers[4:].count("1") == learned.negatives[0] == 0


@needs_prolog
@pytest.mark.parametrize(("name", "f1"), [("trains2", 1), ("imdb3", 1), ("sorter", 0.95), ("rps", 1)])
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

"""The joins against the definition of truth, on random formulas and states."""

from itertools import product
from random import Random

from cospal_agent.agent.matching import Query, State
from cospal_agent.agent.schemas import And, Atom, Exists, Not, Or, Parameter, negation

OBJECTS = {"thing": ["a", "b", "c"], "block": ["a", "b"], "nothing": []}
X, Y, Z = Parameter("x", "thing"), Parameter("y", "block"), Parameter("z", "thing")
ARITIES = {"p": 1, "q": 2, "r": 3, "s": 0, "=": 2}


def random_formula(rng, depth):
    kind = rng.choice([Atom, Not, And, And, Or, Exists]) if depth else Atom
    if kind is Atom:
        name = rng.choice(list(ARITIES))
        return Atom(name, tuple(rng.choices([X, Y, Z, "a"], k=ARITIES[name])))
    if kind in (And, Or):
        return kind(tuple(random_formula(rng, depth - 1) for _ in range(rng.randrange(4))))
    part = random_formula(rng, depth - 1)
    return Not(part) if kind is Not else Exists((rng.choice([X, Y, Z, Parameter("n", "nothing")]),), part)


def true(formula, values, facts):
    match formula:
        case Atom(name, terms):
            args = tuple(values.get(term, term) for term in terms)
            return args[0] == args[1] if name == "=" else (name, args) in facts
        case Not(part):
            return not true(part, values, facts)
        case And(parts) | Or(parts):
            return (all if isinstance(formula, And) else any)(true(part, values, facts) for part in parts)
        case Exists((variable,), part):
            return any(true(part, {**values, variable: thing}, facts) for thing in OBJECTS[variable.type])


def test_a_query_finds_exactly_the_values_that_make_a_formula_true():
    rng = Random(0)
    possible = [(name, args) for name in "pqrs" for args in product("abc", repeat=ARITIES[name])]
    for _ in range(600):
        formula, facts = random_formula(rng, 3), rng.sample(possible, 20)
        state = State(OBJECTS, facts)
        every = set(product(*(OBJECTS[variable.type] for variable in (X, Y, Z))))
        expected = {row for row in every if true(formula, dict(zip((X, Y, Z), row, strict=True)), facts)}
        assert set(Query(formula, (), (X, Y, Z), state)(state)) == expected, formula
        assert set(Query(negation(formula), (), (X, Y, Z), state)(state)) == every - expected
        with_c = Query(formula, (X,), (X, Y, Z), state)(state, ("c",))
        assert set(with_c) == {row for row in expected if row[0] == "c"}

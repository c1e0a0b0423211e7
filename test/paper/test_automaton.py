import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab_common.errors import InputError
from mdl_learner import Automaton
from mdl_learner.paper import automaton

M1 = Automaton([(0, "a", 0), (0, "a", 1), (1, "b", 2), (2, "b", 3), (3, "c", 3)], starts={0, 1}, finals={3})
M2 = Automaton([(0, "a", 1), (1, "a", 2), (2, "b", 2), (2, "c", 3), (3, "c", 3)], starts={0}, finals={2, 3})

states = st.integers(0, 3)
machines = st.builds(
    Automaton,
    st.lists(st.tuples(states, st.sampled_from(["a", "b", None]), states), max_size=9),
    st.sets(states, min_size=1, max_size=2),
    st.sets(states, min_size=1, max_size=2),
)
STRINGS = [string for length in range(5) for string in product("ab", repeat=length)]


def test_figure_5():
    assert [machine.cost("aabb") for machine in (M1, M2, M1 & M2)] == [2, 2, 0]


def test_prototypes_of_figures_2_to_4():
    def typical(machine):
        return [("".join(string), bits) for string, bits in machine.prototypes(3)]

    assert typical(M1) == [("bb", 0), ("bbc", 0), ("bbcc", 0)]
    assert typical(M2) == [("aa", 0), ("aab", 1), ("aac", 1)]
    assert typical(M1 & M2) == [("aabb", 0), ("aabbc", 0), ("aabbcc", 0)]


def test_size():
    assert M1.size(alphabet_size=3) == 5 * (2 * 2 + 2) + 2 * 2 + 1 * 2
    with pytest.raises(InputError, match="3 different symbols"):
        M1.size(alphabet_size=2)


def test_strings_outside_the_language_have_no_cost():
    assert M1.cost("ab") == M1.cost("bbx") == M1.cost([None]) == math.inf


def test_any_hashable_is_a_symbol():
    machine = Automaton([("s", (1, 2), "t"), ("t", 0, "t"), ("t", "", "s")], ["s"], ["t"])
    assert machine.cost([(1, 2), 0, "", (1, 2)]) == 2


def test_a_long_string_needs_no_recursion():
    chain = Automaton([(i, "a", i + 1) for i in range(3000)], [0], [3000])
    assert (chain & chain).prototypes(2) == [(("a",) * 3000, 0)]


def test_an_empty_product_accepts_nothing():
    nothing = M1 & Automaton([(0, "c", 1)], [0], [1])
    assert (nothing.arcs, nothing.prototypes(1), nothing.size(3)) == (frozenset(), [], 0)


def test_an_exploding_product_is_refused(monkeypatch):
    monkeypatch.setattr(automaton, "MAX_PRODUCT_ARCS", 1000)
    dense = Automaton([(p, "a", q) for p in range(9) for q in range(9)], [0], [0])
    with pytest.raises(InputError, match="limit of 1,000 arcs"):
        dense & dense


@given(machines, machines)
def test_and_is_intersection_and_or_keeps_the_order(left, right):
    both, either = left & right, left | right
    choice = math.log2(len(left.starts) + len(right.starts))
    for string in STRINGS:
        costs = left.cost(string), right.cost(string)
        assert (both.cost(string) < math.inf) == (max(costs) < math.inf)
        assert either.cost(string) == pytest.approx(min(costs) + choice)


@given(machines)
def test_no_string_is_cheaper_than_the_prototypes(machine):
    found = dict(machine.prototypes(6))
    costs = [round(bits, 6) for bits in found.values()]
    assert costs == sorted(costs)
    assert all(machine.cost(string) == bits for string, bits in found.items())
    floor = costs[-1] - 1e-5 if len(found) == 6 else math.inf
    assert all(machine.cost(string) >= floor for string in STRINGS if string not in found)

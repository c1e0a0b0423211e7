import os
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab_common.errors import InputError
from mdl_learner import induce
from mdl_learner.paper.incremental import HeldParses
from mdl_learner.paper.sample import MAX_SYMBOLS, Sample
from test.paper import oracle

samples = st.lists(st.text("abc", max_size=8), min_size=1, max_size=4)


def plain(machine):
    assert machine.starts == {0}
    return set(machine.arcs), set(machine.finals)


def room_slice(length, seed):
    """Tokens of two robots that each cross a boundary now and then."""
    rng, tokens = random.Random(seed), [0]
    while len(tokens) < length:
        tokens.append(tokens[-1] ^ (1 << rng.randrange(4) if rng.random() < 0.1 else 0))
    return tokens


def check_fixed_point(strings):
    machine = plain(induce(strings, alphabet_size=16))
    assert oracle.best_merge(machine, strings, 16) is None
    assert oracle.total(machine, strings, 16) <= oracle.total(oracle.symbol_machine(strings), strings, 16)


@given(samples)
def test_the_search_ends_where_the_oracle_does(strings):
    machine = induce(strings, alphabet_size=3)
    bits = machine.size(3) + sum(map(machine.cost, strings))
    assert bits == pytest.approx(oracle.total(oracle.search(strings, 3), strings, 3))


@given(samples)
@settings(max_examples=150)
def test_every_incremental_merge_lowers_the_true_total(strings):
    sample = Sample(strings, 3)
    held = HeldParses(sample.prefix_tree(), sample)
    before = sample.total(held.machine())
    while held.merge_best():
        after = sample.total(held.machine())
        assert after < before
        before = after


def test_five_minutes_end_at_a_fixed_point():
    check_fixed_point([room_slice(1500, seed=0)])


def test_five_minutes_of_the_benchmark_end_at_a_fixed_point(shared_data):
    rows = (shared_data / "room" / "train_5min.tsv").read_text().splitlines()[5:10]
    check_fixed_point([row.split("\t")[1].split() for row in rows])


def test_a_cycle_is_recovered():
    machine = induce(["abcde" * 100], alphabet_size=5)
    assert (len(machine.states), machine.cost("abcde" * 3)) == (5, 0)


def test_the_result_does_not_depend_on_hashing():
    strings = [[f"s{token}" for token in room_slice(200, seed)] for seed in range(2)]
    program = f"from mdl_learner import induce; print(induce({strings}, 16).ordered_arcs)"
    other = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other.decode().strip() == str(induce(strings, 16).ordered_arcs)


@pytest.mark.parametrize(
    ("strings", "cause"),
    [
        ([], "no strings"),
        (["abcd"], "4 different symbols"),
        ([[None]], "empty arc"),
        (["a" * (MAX_SYMBOLS + 1)], "limit of"),
    ],
)
def test_bad_samples_are_refused(strings, cause):
    with pytest.raises(InputError, match=cause):
        induce(strings, alphabet_size=3)

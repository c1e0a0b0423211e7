"""The weighted automata are real codes with a finite memory."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab_common.room import Room
from mdl_learner.recognition import combine, learn
from mdl_learner.recognition.alphabet import alphabet_size
from mdl_learner.recordings import Window
from mdl_learner.weighted import code, evidence
from mdl_learner.weighted.history import HORIZON

ALPHABETS = {
    "default room": Room(),
    "grid": Room(columns=4, rows=3),
    "corridor": Room(columns=5, rows=1, robots=("solo",)),
    "three robots": Room(robots=("a", "b", "c")),
    "plain": tuple("vwxyz"),
    "one symbol": ("x",),
}
RUNS = st.lists(
    st.tuples(st.integers(0, 10**6), st.sampled_from([1, 1, 2, 9, 40, 190])), min_size=1, max_size=12
)


@cache
def taught(name):
    """Two behaviours that each go round a few random symbols, and their `and`."""
    random, size = np.random.default_rng(0), alphabet_size(ALPHABETS[name])
    cycles = {label: np.tile(random.integers(0, size, 7), 5) for label in "pq"}
    windows = [Window(cycles[label].repeat(random.integers(1, 12, 35)), label) for label in "pqpq"]
    return combine(learn(windows, ALPHABETS[name]), "and", ["p", "q"])


def string_of(runs, name):
    symbols, counts = np.array(runs).T
    return (symbols % alphabet_size(ALPHABETS[name])).repeat(counts).astype(np.int32)


@pytest.mark.parametrize("name", ALPHABETS)
@settings(max_examples=8)
@given(runs=RUNS)
def test_the_probabilities_of_the_next_symbol_sum_to_one(name, runs):
    coder, past = taught(name).columns.coder, string_of(runs, name)
    symbols = range(alphabet_size(ALPHABETS[name]) + isinstance(ALPHABETS[name], tuple))
    first = coder.strings([np.array([symbol]) for symbol in symbols])
    later = coder.strings([np.concatenate([past, [symbol]]) for symbol in symbols]) - coder.strings([past])
    assert np.exp2(-first).sum(axis=0) == pytest.approx(1, abs=1e-3)
    assert np.exp2(-later).sum(axis=0) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("name", ALPHABETS)
@settings(max_examples=12)
@given(runs=RUNS)
def test_nothing_beyond_the_horizon_matters(name, runs):
    """So a string costs the same whole, in chunks, and token by token."""
    coder, string = taught(name).columns.coder, string_of(runs, name)
    whole = next(coder.readings(string))
    for at in np.cumsum([0, *(count for _, count in runs[:-1])]):
        recent = string[max(0, at - HORIZON) : at + 1]
        assert next(coder.readings(recent, len(recent) - 1))[0] == pytest.approx(whole[at], abs=1e-4)


def test_strings_cost_the_same_alone_together_and_in_chunks(monkeypatch):
    model = taught("grid")
    strings = [lesson.symbols[:length] for lesson in model.training.lessons for length in (1, 20, 300)]
    alone = np.concatenate([model.columns.coder.strings([string]) for string in strings])
    assert model.columns.coder.strings(strings) == pytest.approx(alone, abs=1e-3)
    monkeypatch.setattr(code, "CHUNK", 64)
    assert model.columns.coder.strings(strings) == pytest.approx(alone, abs=1e-3)


def test_a_move_never_seen_has_a_finite_price(model):
    circling = model.concepts["circling"]
    assert circling.cost([0] * 8 + [5]) + 5 < circling.cost([0] * 8 + [1]) < math.inf


@given(st.floats(0, 500), st.floats(0, 1e5), st.floats(1e-4, 0.999))
def test_a_state_saves_what_the_beta_binomial_code_does(yes, no, chance):
    def log_beta(a, b):
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    saved = evidence.saving(np.array([yes]), np.array([yes + no]), np.array([chance]))
    for prior, bits in zip(evidence.PRIORS, saved[:, 0], strict=True):
        a, b = prior / (1 - chance), prior / chance
        nats = log_beta(a + yes, b + no) - log_beta(a, b) - yes * math.log(chance) - no * math.log1p(-chance)
        assert bits == pytest.approx(nats / math.log(2), abs=0.01)

"""Prototypes, graphs, `and`, `or` and good examples, with both methods."""

import math
import shutil
import subprocess
from itertools import groupby, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner import Automaton
from mdl_learner.recognition import classify, combine, evaluate, is_good_example, learn, segment, to_dot
from mdl_learner.recognition.text import model_text
from mdl_learner.recordings import Window
from test.recognition.examples import ROUTES, follow, routes

HOSTILE = ['say "hi"\\', "<img src=x onerror=alert(1)>", "&amp; \\N } -> {", "追跡 مطاردة"]


def test_prototypes_are_cheapest_first_and_good_examples(either_model):
    for concept in either_model.concepts.values():
        prototypes = concept.prototypes(3)
        assert len({prototype.symbols for prototype in prototypes}) == len(prototypes) >= 2
        assert [p.bits for p in prototypes] == sorted(p.bits for p in prototypes)
        assert [p.bits for p in prototypes] == pytest.approx(
            [concept.cost(p.symbols) for p in prototypes], abs=1e-3
        )
        assert any(is_good_example(p.symbols, concept, either_model.concepts.values()) for p in prototypes)


def test_a_prototype_follows_the_route(model):
    stops = [symbol for symbol, _ in groupby(model.concepts["circling"].prototypes(1)[0].symbols)]
    assert set(pairwise(stops)) == {(0, 5), (5, 15), (15, 10), (10, 0)}


def test_a_good_example_depends_on_the_other_concepts():
    """The paper's striped apple."""
    first = Automaton([(0, "a", 0), (0, "a", 1), (1, "b", 2), (2, "b", 3), (3, "c", 3)], {0, 1}, {3})
    second = Automaton([(0, "a", 1), (1, "a", 2), (2, "b", 2), (2, "c", 3), (3, "c", 3)], {0}, {2, 3})
    assert is_good_example("aabb", first, [first, second])
    assert not is_good_example("aabb", first, [first, second, first & second])
    assert not is_good_example("c", first, [first])


def test_the_arcs_out_of_a_state_sum_to_one(either_model):
    concept = either_model.concepts["circling"]
    for graph in (concept.graph(), *concept.parts().values()):
        for source in {arc.source for arc in graph.arcs}:
            assert sum(arc.probability for arc in graph.arcs if arc.source == source) == pytest.approx(1)
        reduced = graph.likely(2)
        assert sum(arc.source != arc.target for arc in reduced.arcs) <= 2
        assert {arc.target for arc in reduced.arcs} <= {state.id for state in reduced.states}


def test_or_costs_the_cheaper_member_and_the_choice(either_model):
    combined = combine(either_model, "or", ["Circling", "pacing"], "moving", replaces=True)
    assert combined.behaviours == ("sweeping", "moving")
    moving = combined.concepts["moving"]
    lessons = [window for window in either_model.training.windows if window.label != "sweeping"]
    extra = [moving.cost(x.symbols) - either_model.concepts[x.label].cost(x.symbols) for x in lessons]
    assert extra == pytest.approx([extra[0]] * len(extra), abs=1e-3)
    assert 1 - 1e-3 <= extra[0] < 4
    assert evaluate(combined, lessons).accuracy == 1
    run = np.concatenate([follow(ROUTES[name], 200, 5) for name in ROUTES])
    first, *_, last = segment(combined, run)
    assert (first.behaviour, last.behaviour) == ("moving", "sweeping")
    assert "moving" in model_text(combined)


def test_and_rejects_what_either_member_rejects():
    def roaming(symbols, seed):
        random = np.random.default_rng(seed)
        return np.array(symbols)[random.integers(1, 3, 40).cumsum() % 3].repeat(4)

    kinds = {"p": [0, 1, 2], "q": [0, 1, 3], "r": [4, 5, 6]}
    windows = [Window(roaming(s, seed), label) for label, s in kinds.items() for seed in range(8)]
    model = combine(learn(windows, tuple("abcdefg")), "and", ["p", "q"])
    for answer, label in zip(classify(model, [roaming(s, 9) for s in kinds.values()]), kinds, strict=True):
        assert answer.bits["p and q"] == pytest.approx(max(answer.bits["p"], answer.bits["q"]) - 1, abs=1e-3)
        assert answer.behaviour == label
        assert answer.probability["p and q"] < 0.1
    (shuttle,) = classify(model, [np.tile([0, 1], 20).repeat(4)])
    assert shuttle.bits["p and q"] < shuttle.bits["r"] - 3


def test_the_and_of_strangers_is_empty(either_model):
    combined = combine(either_model, "and", ["circling", "sweeping", "pacing"], "all")
    assert combined.concepts["all"].prototypes(3) == []
    assert "all" in model_text(combined)
    assert (combined.concepts["all"].cost([0, 5]) == math.inf) == (combined.method == "paper")


def test_a_product_that_would_explode_is_refused(model):
    model = combine(model, "or", list(ROUTES), "1")
    with pytest.raises(InputError, match="the limit is 64"):
        for power in range(1, 9):
            model = combine(model, "or", [str(power), "pacing"], f"{power} again")
            model = combine(model, "and", [str(power), f"{power} again"], str(power + 1))


@pytest.mark.parametrize(
    ("names", "name", "cause"),
    [
        (["pacing", "dancing"], None, "no behaviour 'dancing'"),
        (["pacing", "Pacing"], None, "two different"),
        (["pacing", "circling"], "Unknown", "is taken"),
        (["pacing", "circling"], "SWEEPING", "is taken"),
    ],
)
def test_a_bad_combination_is_refused(model, names, name, cause):
    with pytest.raises(InputError, match=cause):
        combine(model, "and", names, name)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_hostile_labels_and_symbols_stay_text_in_dot():
    model = learn(
        routes(3, named={text: (n, (n + 1) % 4) for n, text in enumerate(HOSTILE)}),
        tuple(f"{text}!" for text in HOSTILE),
    )
    svg = subprocess.run(
        ["dot", "-Tsvg"], input=to_dot(model).encode(), capture_output=True, check=True
    ).stdout
    texts = {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}
    assert set(HOSTILE) <= texts
    assert all(any(symbol in text for text in texts) for symbol in model.alphabet)


def test_a_label_cannot_steer_the_terminal():
    assert "\x1b" not in model_text(learn(routes(1, named={"\x1b[2Jgone": [0, 1]}), Room()))

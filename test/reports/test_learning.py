from xml.etree import ElementTree

import numpy as np
import pytest

from induction_lab.reports.learning import write_learning_report
from induction_lab.reports.strings import MAX_STAYS, spell
from lab_common.pictures.colours import INK
from lab_common.room import Room
from mdl_learner.pictures.floor import draw_paths, draw_tracks
from mdl_learner.pictures.machines import draw_machines
from mdl_learner.recognition import combine, learn
from mdl_learner.recordings import Window
from test.reports.examples import BEHAVIOURS, Page, windows_of


def learned(alphabet, method="weighted", **strings):
    windows = [Window(np.array(symbols, np.int32), name) for name, symbols in strings.items()]
    return learn(windows, alphabet, method)


def texts(drawing):
    return [text.text for text in drawing.texts]


def report(model, tmp_path):
    write_learning_report(tmp_path / "report.html", model, "data.csv")
    return Page(tmp_path / "report.html")


def test_each_behaviour_has_its_bits_sentences_machines_and_prototypes(model, tmp_path):
    page = report(model, tmp_path)
    pictures = [value for name, value in page.attributes if name == "aria-label"]
    for name, concept in model.concepts.items():
        assert page.row(name)[:3] == ["1,200", f"{concept.model_bits:,.0f}", f"{concept.data_bits:,.0f}"]
        assert f"{concept.prototypes(3)[0].bits:.1f} bits" in page.text
        assert model.sentences(name)[0] in page.text
        assert concept.shown() in page.text
        assert concept.tables()[0].title in pictures
    assert pictures.count("Paths of prototype 1") == len(BEHAVIOURS)


def test_the_numbers_that_are_drawn_are_the_weights_that_decide():
    model = learn(windows_of(Room(), count=3, readings=150, positions=True), Room())
    concept = model.concepts["chasing"]
    for figure, machine in zip(draw_machines(concept), concept.product.machines, strict=False):
        drawn = [
            float(t.text) for t in figure.drawing.texts if t.bold or (t.anchor, t.colour) == ("middle", INK)
        ]
        assert drawn == pytest.approx(machine.bits.ravel().tolist(), abs=0.0051)


def test_tracks_are_drawn_to_scale_with_the_far_wall_at_the_top():
    room = Room(origin=(-2, -1.5))
    drawing = draw_tracks(room, np.array([[[-2.0, 1.5], [2, -1.5]], [[0, 0], [0, 0]]]), width=416)
    paths = {shape.tooltip: shape.path for shape in reversed(drawing.shapes)}
    assert paths["robot1"] == "M8.0,8.0L8.0,8.0 208.0,158.0"
    assert paths["robot2"].startswith("M408.0,308.0")


def test_a_path_starts_in_the_robots_section():
    room = Room()
    plan = draw_paths(room, [room.parse("bc")])
    starts = {
        shape.tooltip: shape.path[1:].split("h")[0].split(",") for shape in plan.shapes if shape.tooltip
    }
    (x1, y1), (x2, y2) = (map(float, starts[robot]) for robot in room.robots)
    assert x2 < plan.width / 2 < x1
    assert y1 < plan.height / 2 < y2


def test_only_the_beginning_of_a_long_window_is_spelled_and_drawn():
    spelling = spell(Room(), Window(np.arange(1000) // 2 % 16))
    assert spelling.stays[:2] == [("aa", 2), ("ab", 2)]
    assert len(spelling.stays) == MAX_STAYS == 500 - spelling.more
    assert spelling.paths == draw_paths(Room(), np.arange(2 * MAX_STAYS) // 2 % 16)


@pytest.mark.parametrize(("asked", "drawn"), [(None, 10), (5, 5), (10_000, 60)])
def test_a_large_machine_is_reduced_and_says_so(asked, drawn):
    alphabet = tuple(f"s{number}" for number in range(60))
    model = learned(alphabet, noise=np.random.default_rng(0).integers(60, size=300))
    (figure,) = draw_machines(model.concepts["noise"], asked)
    assert sum(text.startswith("s") for text in texts(figure.drawing)) == drawn
    assert figure.note == f"the weightiest {drawn} of its 60 arcs" * (drawn < 60)


def test_the_papers_automaton_has_its_symbols_on_the_arrows(tmp_path):
    model = learned(("left", "right"), "paper", swing=[0, 1] * 30, stay=[0] * 30)
    (machine,) = draw_machines(model.concepts["swing"])
    assert sorted(texts(machine.drawing)) == ["0", "1", "left", "right"]
    assert "a final state a double one" in report(model, tmp_path).text


@pytest.mark.parametrize("method", ["weighted", "paper"])
@pytest.mark.parametrize("connective", ["and", "or"])
def test_combined_concepts_are_drawn_even_if_empty(method, connective, tmp_path):
    model = learned(Room(), method, one=[0, 1] * 30, other=[2, 3] * 30)
    model = combine(model, connective, ["one", "other"], "both")
    assert f"Combined: one {connective} other" in report(model, tmp_path).text
    drawn = set(ElementTree.fromstring(model.to_svg(["both"])).itertext())
    assert f"it is one {connective} other" in drawn


@pytest.mark.parametrize(
    "room",
    [
        Room(columns=4, rows=3, robots=("one", "two", "three")),
        Room(columns=3, rows=1, robots=("one",)),
        Room(columns=12, rows=12),
    ],
    ids=str,
)
def test_other_rooms_have_their_machines_drawn(room, tmp_path):
    page = report(learn(windows_of(room, ("patrolling", "random_walking"), count=2), room), tmp_path)
    assert page.tags.count("svg") > 2


def test_the_same_model_gives_the_same_picture(model):
    assert model.to_svg(model.behaviours) == model.to_svg(model.behaviours)

"""Users' text stays text, and leaves the pages legible."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from induction_lab.reports.evaluation import write_evaluation_report
from induction_lab.reports.learning import write_learning_report
from induction_lab.reports.segmentation import write_segmentation_report
from lab_common.text import columns, printable, shorten
from mdl_learner.recognition import evaluate, learn, segment_runs
from test.reports.examples import HOSTILE, Page, hostile_data

PAGES = ("learn.html", "evaluate.html", "segment.html")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("hostile"), hostile_data()
    model = learn(data.windows[:-1], data.alphabet)
    write_learning_report(folder / "learn.html", model, HOSTILE[1])
    write_evaluation_report(
        folder / "evaluate.html", evaluate(model, data.windows), data.alphabet, HOSTILE[1]
    )
    write_segmentation_report(
        folder / "segment.html", data, segment_runs(model, data.runs), model.answers, HOSTILE[1]
    )
    (folder / "show.svg").write_text(model.to_svg(model.behaviours), encoding="utf-8")
    return folder


@pytest.mark.parametrize("name", PAGES)
def test_labels_stay_text_in_html(folder, name):
    page = Page(folder / name)
    shown = " ".join([page.text, *(value for key, value in page.attributes if key == "title")])
    for label in HOSTILE:
        assert printable(label) in shown
    assert not {"img", "script"} & set(page.tags)
    assert not [key for key, _ in page.attributes if key.startswith("on") or key == "src"]
    assert not set(shown) & set("\x00\x07\u202e")


def test_labels_stay_text_in_svg(folder):
    root = ElementTree.parse(folder / "show.svg").getroot()
    tags = {element.tag.split("}")[1] for element in root.iter()}
    assert tags <= {"svg", "g", "rect", "path", "text", "tspan", "title"}
    assert set(map(printable, HOSTILE)) <= {element.text for element in root.iter()}


@pytest.mark.parametrize("name", PAGES)
def test_a_browser_fetches_nothing_and_fits_the_page_to_a_phone(browser, folder, name):
    tab = browser.new_page(viewport={"width": 360, "height": 740})
    events = []
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    tab.goto((folder / name).as_uri())
    assert events == [(folder / name).as_uri()]
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator("img").count() == 0
    tab.close()


@given(st.text(st.characters(exclude_categories=())), st.integers(24, 60))
def test_any_text_is_shortened_to_fit_and_is_valid_xml(text, most):
    short = shorten(text, most)
    assert columns(short) <= most
    assert (short == text) == (columns(text) <= most)
    ElementTree.fromstring(f"<a>{printable(short).replace('&', '').replace('<', '').replace('>', '')}</a>")

"""The HTML page."""

import base64
import io
from contextlib import closing
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import ORL, orl_face
from PIL import Image

from eigenfaces import Faces, InputError
from eigenfaces.evaluation import evaluate, evaluate_model, evaluate_pairs
from eigenfaces.evaluation.report import REPORT

NAME = '<script>document.title="x"</script> $\\frac$ {0} & 李 '


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def images(self, kind):
        prefix = f"data:image/{kind};base64,"
        return [base64.b64decode(s[len(prefix) :]) for s in self.sources if s.startswith(prefix)]


@pytest.fixture(scope="module")
def faces(orl):
    return Faces.from_images(orl.images[:, ::4, ::4], [NAME + label for label in orl.labels])


@pytest.fixture(scope="module")
def result(faces):
    enrolled, strangers = faces.select(np.arange(120)), faces.select(np.arange(300, 400))
    return evaluate(enrolled, strangers=strangers, folds=2, far=0.3)


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "new folder" / "report.html"
    result.save_report(path)
    return path


def test_the_page_holds_its_figures_and_charts_and_needs_nothing_else(result, report):
    page = Page(report)
    assert f"Rank-1{result.rank1:.1%}" in page.text
    assert f"Strangers named{result.strangers_named:.1%}" in page.text
    assert len(page.images("svg+xml")) == 6
    assert all(source.startswith("data:") for source in page.sources)


def test_names_stay_text(report):
    page = Page(report)
    assert f"Named {NAME}" in page.text
    assert "script" not in page.tags


def test_the_first_picture_is_the_nearest_wrongly_named_probe(faces, tmp_path):
    enrolled, probes = faces.select(np.arange(200)).hold_out(8)
    result = evaluate(enrolled, probes=probes, far=0.5)
    matches = zip(result.model.identify(probes.matrix), probes.labels, strict=True)
    worst = min((m for m, name in matches if m.name not in (None, name)), key=lambda m: m.distance)
    result.save_report(tmp_path / "r.html")
    assert (
        f"The worst 9 of {round(160 * (1 - result.named_right))}:" in Page(tmp_path / "r.html").text
    )
    probe, nearest = Page(tmp_path / "r.html").images("png")[:2]
    assert np.array_equal(Image.open(io.BytesIO(probe)), worst.face)
    assert np.array_equal(
        Image.open(io.BytesIO(nearest)), enrolled.images[worst.candidates[0].index]
    )


def test_a_page_of_pairs_has_its_curve_and_its_worst_mistake_first(small_model, tmp_path):
    lines = [f"s{n}/1.pgm,s{n}/2.pgm,1\ns{n}/1.pgm,s{n + 1}/2.pgm,0" for n in range(21, 31)]
    (tmp_path / "p.csv").write_text(
        "\n".join([*lines, "s21/3.pgm,s21/3.pgm,0", "<b>.pgm,s1/1.pgm,0"])
    )
    result = evaluate_pairs(tmp_path / "p.csv", ORL, model=small_model)
    result.save_report(tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert f"Accuracy{result.accuracy:.1%}" in page.text
    assert "ROC curve" in page.text
    assert "<b>.pgm" in page.text
    assert len(page.images("svg+xml")) == 2
    assert np.array_equal(Image.open(io.BytesIO(page.images("png")[0])), orl_face(21, 3))


def test_one_person_with_no_mistakes_gets_a_page(faces, tmp_path):
    own = faces.select(np.arange(5))
    evaluate(own, probes=own).save_report(tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert (len(page.images("svg+xml")), page.images("png")) == (1, [])
    assert "identical images" in page.text


def test_probes_that_all_fail_get_a_page(small_model, tmp_path):
    (tmp_path / "s1").mkdir()
    (tmp_path / "s1" / "empty.png").touch()
    result = evaluate_model(small_model, tmp_path)
    result.save_report(tmp_path / "r.html")
    assert (result.probes, result.rank1, result.eer) == (1, 0, None)
    assert "empty.png" in Page(tmp_path / "r.html").text


def test_the_page_stays_small_for_a_thousand_people(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(2, 1000, 6, 6), dtype=np.uint8)
    enrolled, probes = (Faces.from_images(each, list(map(str, range(1000)))) for each in images)
    evaluate(enrolled, probes=probes).save_report(tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 300_000


def test_only_our_own_page_is_overwritten(result, report, tmp_path):
    notes = tmp_path / "notes.html"
    notes.write_text("my notes")
    for path, cause in [
        (notes, "not an eigenfaces report"),
        (tmp_path, "not a file"),
        (tmp_path / "model.npz", "end it in .html"),
    ]:
        with pytest.raises(InputError, match=cause):
            result.save_report(path)
    assert notes.read_text() == "my notes"
    assert REPORT.recognise(report)


def test_a_browser_shows_every_picture_without_sideways_scrolling(browser, report):
    with closing(browser.new_page(viewport={"width": 380, "height": 700})) as page:
        page.goto(report.as_uri())
        assert min(page.evaluate("[...document.images].map(image => image.naturalWidth)")) > 0
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        assert page.title().startswith("Evaluation")

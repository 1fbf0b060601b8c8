"""The HTML page, and the command that writes it."""

import base64
import io
import json
import os
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import ORL, copy_orl, orl_face, run_cli, stop_for_lack_of_tool
from PIL import Image

from eigenfaces import Faces, InputError
from eigenfaces.evaluation import evaluate, evaluate_pairs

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
    enrolled, strangers = faces.select(np.arange(300)), faces.select(np.arange(300, 400))
    return evaluate(enrolled, strangers=strangers, folds=2, far=0.3)


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "new folder" / "report.html"
    result.save_report(path)
    return path


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("photos")
    copy_orl(root / "faces", range(1, 11), [1, 2, 3])
    copy_orl(root / "probes", range(1, 11), [4, 5])
    copy_orl(root / "strangers", range(11, 14), [1, 2])
    return root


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


def test_the_first_picture_is_the_nearest_wrongly_named_probe(orl_halves, tmp_path):
    enrolled, probes = orl_halves
    result = evaluate(enrolled, probes=probes, far=0.5)
    matches = zip(result.model.identify(probes.matrix), probes.labels, strict=True)
    worst = min((m for m, name in matches if m.name not in (None, name)), key=lambda m: m.distance)
    result.save_report(tmp_path / "r.html")
    assert (
        f"The worst 9 of {round(200 * (1 - result.named_right))}:" in Page(tmp_path / "r.html").text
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


def test_probes_that_all_fail_get_a_page(folders, tmp_path):
    (tmp_path / "s1").mkdir()
    (tmp_path / "s1" / "empty.png").touch()
    result = evaluate(folders / "faces", probes=tmp_path)
    result.save_report(tmp_path / "r.html")
    assert (result.probes, result.rank1, result.eer) == (1, 0, None)
    assert "empty.png" in Page(tmp_path / "r.html").text


def test_the_page_stays_small_for_a_thousand_people(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(2, 1000, 6, 6), dtype=np.uint8)
    enrolled, probes = (Faces.from_images(each, list(map(str, range(1000)))) for each in images)
    evaluate(enrolled, probes=probes).save_report(tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 300_000


def test_only_our_own_page_is_overwritten(result, report, tmp_path):
    notes, earlier = tmp_path / "notes.html", tmp_path / "earlier.html"
    notes.write_text("my notes")
    for path, cause in [
        (notes, "not an eigenfaces report"),
        (tmp_path, "not a file"),
        (tmp_path / "model.npz", "end it in .html"),
    ]:
        with pytest.raises(InputError, match=cause):
            result.save_report(path)
    assert notes.read_text() == "my notes"
    earlier.write_bytes(report.read_bytes()[:-9])
    result.save_report(earlier)
    assert earlier.read_bytes() == report.read_bytes()


def test_a_failed_write_leaves_the_earlier_page(result, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.html").write_text("<html>old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="no space left"):
        result.save_report(tmp_path / "r.html", replace=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<html>old"]


def test_a_browser_shows_every_picture_without_sideways_scrolling(report):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        stop_for_lack_of_tool("chromium is not on PATH")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 380, "height": 700})
        page.goto(report.as_uri())
        assert min(page.evaluate("[...document.images].map(image => image.naturalWidth)")) > 0
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        assert page.title().startswith("Evaluation")


def test_the_command_prints_the_librarys_figures_as_json(folders, tmp_path):
    options = ["--probes", "probes", "--strangers", "strangers", "--recipe", "fisher", "--json"]
    report = tmp_path / "r.html"
    done = run_cli("evaluate", "--faces", "faces", *options, "--report", report, cwd=folders)
    expected = evaluate(
        folders / "faces",
        probes=folders / "probes",
        strangers=folders / "strangers",
        recipe="fisher",
    )
    assert (done.returncode, done.stderr) == (0, "")
    figures = json.loads(done.stdout)
    for key in ("probes", "rank1", "rank5", "eer", "named_right", "strangers_named", "dir_at_1pct"):
        assert figures[key] == pytest.approx(getattr(expected, key))
    assert "fisher recipe" in Page(report).text


def test_an_unreadable_file_fails_the_command_after_the_results(folders, tmp_path):
    shutil.copytree(folders / "faces", tmp_path / "faces")
    (tmp_path / "faces" / "s1" / "empty.png").touch()
    done = run_cli("evaluate", "--faces", tmp_path / "faces", "--folds", 3)
    assert done.returncode == 1
    assert "31 probes, by 3-fold cross-validation" in done.stdout
    assert "empty.png" in done.stdout
    assert "error: 1 file could not be read" in done.stderr


def test_the_command_refuses_to_write_over_an_input_before_it_starts(folders, tmp_path):
    listed = tmp_path / "list.html"
    listed.write_text(f"{folders / 'probes' / 's1' / '4.pgm'};s1\n")
    done = run_cli("evaluate", "--faces", folders / "faces", "--probes", listed, "--report", listed)
    assert (done.returncode, done.stdout) == (1, "")
    assert "is one of the inputs" in done.stderr
    assert listed.read_text().endswith(";s1\n")

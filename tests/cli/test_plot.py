from pathlib import Path

import numpy as np
import pytest
from helpers import orl_path

import eigenfaces
from eigenfaces import plots
from eigenfaces.plots.style import render


@pytest.mark.parametrize(("format", "mark"), [("svg", b"<svg "), ("pdf", b"%PDF")])
def test_figures_for_slides(cli, model, format, mark):
    stranger = orl_path(30, 1)
    options = "--format", format, "--rebuild", stranger, "--morph", "s2", stranger
    (printed,) = cli("plot", *options, "--figures", "slides", "--json").lines
    files = {path.stem: path.read_bytes() for path in Path("slides").glob(f"*.{format}")}
    assert len(files) == len(printed["figures"]) == 6
    assert all(mark in content[:400] for content in files.values())
    loaded = eigenfaces.load(model)
    rebuilt = plots.reconstruction_figure(loaded, photo=stranger)
    assert files["reconstruction"] == render(rebuilt, format)
    assert files["morph"] == render(plots.morph_figure(loaded, "s2", stranger), format)


def test_the_figures_of_an_assignment_go_with_a_removal(cli, pick, draw_only):
    draw_only("reconstruction", "fisherfaces", "eigenvalues", "errors")
    eigenfaces.train(pick(range(1, 4), range(1, 4)), recipe="lda").save("lda.npz")
    options = "--eigenvalues", "--errors", orl_path(30, 1).parent, "--components", "1,2"
    assert cli("plot", "--model", "lda.npz", "--format", "pdf", *options).code == 0
    before = {path.stem: path.read_bytes() for path in Path("lda-figures").iterdir()}
    rebuilt = plots.reconstruction_figure(eigenfaces.load("lda.npz"), counts=[1, 2])
    assert before["reconstruction"] == render(rebuilt, "pdf")
    assert cli("remove", "s1", "--model", "lda.npz").code == 0
    after = {path.stem: path.read_bytes() for path in Path("lda-figures").iterdir()}
    assert before.keys() - after.keys() == {"eigenvalues", "errors"}
    assert after["fisherfaces"] != before["fisherfaces"]


def test_a_mistyped_name_writes_nothing(cli, model, draw_only):
    draw_only("morph")
    outcome = cli("plot", "--morph", "s1", "Ada", "--figures", "slides")
    assert outcome.code == 1
    assert "Ada is neither a file nor an enrolled person" in outcome.err
    assert not Path("slides").exists()


def test_json_gives_the_errors_that_are_drawn(cli, model, pick, draw_only):
    draw_only()
    (printed,) = cli("plot", "--errors", orl_path(30, 1).parent, "--json").lines
    errors, loaded, new = printed["errors"], eigenfaces.load(model), pick([30], range(1, 11))
    assert (errors["training_faces"], errors["new_faces"]) == (48, 10)
    for kind, faces in (("training", loaded.faces), ("new", new)):
        centred = faces.matrix - loaded.space.mean[:, None]
        bases = (loaded.space.components[:, :k] for k in errors["components"])
        expected = [np.sqrt(np.mean((centred - U @ (U.T @ centred)) ** 2)) for U in bases]
        assert errors[kind] == pytest.approx(expected, rel=1e-4)
    drawn = plots.errors_figure(loaded, faces=new).axes[0].lines
    assert [list(line.get_ydata()) for line in drawn] == [errors["training"], errors["new"]]


def test_errors_of_a_mistyped_folder_are_not_blamed_on_enrolment(cli, model):
    done = cli("plot", "--errors", "nowhere")
    assert (done.code, "nowhere gave no face" in done.err) == (1, True)

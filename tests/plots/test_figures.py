import base64
import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from helpers import ORL, orl_face, orl_path, scene
from matplotlib.text import Text
from PIL import Image

import eigenfaces
from eigenfaces import Faces, plots
from eigenfaces.io.atomic import MARK
from eigenfaces.plots import portraits
from eigenfaces.plots.style import render

NAMES = ["mean-face.png", "eigenfaces.png", "variance.png", "reconstruction.png", "gallery.png"]


@pytest.fixture(scope="module")
def faces(orl):
    return orl.select(range(60))


@pytest.fixture(scope="module")
def model(faces):
    return eigenfaces.train(faces)


@pytest.fixture(scope="module")
def svd(faces):
    """The oracle: components, shares of the variance, and weights."""
    centred = faces.matrix - faces.matrix.mean(axis=1, keepdims=True)
    u, s, vt = np.linalg.svd(centred, full_matrices=False)
    return u, s**2 / np.sum(s**2), s[:, np.newaxis] * vt


def words(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def pictures(figure):
    return [np.asarray(image.get_array()) for axes in figure.axes for image in axes.images]


def points(figure):
    return np.concatenate([line.get_xydata() for line in figure.axes[0].lines])


def face_on_page(png):
    """The mean face fills its page below the heading, within margins of 0.4 inches at 150 dpi."""
    with Image.open(io.BytesIO(png), formats=["PNG"]) as page:
        face = page.convert("L").crop((60, 172, page.width - 60, page.height - 60))
    return np.asarray(face.resize((92, 112)), dtype=float)


def test_every_recipe_gives_five_pictures_and_any_fisherfaces(each_model, tmp_path):
    written = plots.save_figures(each_model, tmp_path / "new" / "folder")
    more = ["fisherfaces.png"] if each_model.settings.recipe == "fisher" else []
    assert [path.name for path in written] == NAMES + more
    shown = face_on_page(written[0].read_bytes())
    assert abs(shown - each_model.faces.images.mean(axis=0)).mean() < 1.5


@pytest.mark.parametrize("case", ["one component", "wide", "tall", "no faces"])
def test_odd_models_are_drawn_with_their_text_on_the_page(case, faces, model):
    odd = {
        "one component": lambda: eigenfaces.train(faces.select([0, 1])),  # and one person
        "wide": lambda: eigenfaces.train(Faces.from_images(faces.images[:, 40:56], faces.labels)),
        "tall": lambda: eigenfaces.train(Faces.from_images(faces.images[..., 40:56], faces.labels)),
        "no faces": lambda: replace(model, stored_faces=None),
    }[case]()
    [match] = (odd if odd.has_faces else model).identify(odd.gallery_face(0).reshape(-1))
    drawn = [getattr(plots, f"{name[:-4].replace('-', '_')}_figure")(odd) for name in NAMES]
    for figure in [*drawn, plots.eigenvalues_figure(odd), plots.explanation_figure(odd, match)]:
        assert render(figure).startswith(b"\x89PNG")
        for text in [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]:
            assert all(figure.bbox.contains(*xy) for xy in text.get_window_extent().corners())


def test_the_mean_face_is_the_average(faces, model):
    [shown] = pictures(plots.mean_face_figure(model))
    np.testing.assert_allclose(shown, faces.images.mean(axis=0), atol=1e-3)


def test_eigenfaces_and_their_shares_are_those_of_an_svd(model, svd):
    components, shares, _ = svd
    figure = plots.eigenfaces_figure(model, top=5)
    shown = np.array(pictures(figure)).reshape(5, -1)
    np.testing.assert_allclose(abs(shown @ components[:, :5]), np.eye(5), atol=1e-4)
    assert {f"{k + 1}: {shares[k]:.1%}" for k in range(5)} <= set(words(figure))


def test_the_variance_curve_goes_on_past_the_cut_as_an_svd_does(model, svd):
    figure, cut = plots.variance_figure(model), model.space.n_components
    curves = {line.get_label(): line.get_ydata() for line in figure.axes[0].lines}
    expected = np.cumsum([0, *svd[1][:59]])
    np.testing.assert_allclose(curves["kept"], expected[: cut + 1], atol=1e-6)
    np.testing.assert_allclose(curves["dropped"], expected[cut:], atol=1e-6)
    assert f"{cut} components: {expected[cut]:.1%}" in words(figure)


def test_the_eigenvalues_are_the_variances_of_an_svds_weights(model, svd):
    figure = plots.eigenvalues_figure(model)
    expected = np.column_stack([np.arange(1, 60), svd[2][:59].var(axis=1)])
    np.testing.assert_allclose(points(figure), expected, rtol=1e-4)
    assert len(figure.axes[0].lines[0].get_xdata()) == model.space.n_components


def test_the_error_curves_are_of_training_faces_and_of_new_ones_only(orl, faces, model, svd):
    figure = plots.errors_figure(model, faces=orl.select(range(50, 80)))
    assert words(figure.axes[0].get_legend()) == ["60 training faces", "20 new faces"]
    for line, matrix in zip(figure.axes[0].lines, np.hsplit(orl.matrix[:, :80], [60]), strict=True):
        centred = matrix - faces.matrix.mean(axis=1, keepdims=True)
        bases = [svd[0][:, :k] for k in range(model.space.n_components + 1)]
        expected = [np.sqrt(np.mean((centred - u @ (u.T @ centred)) ** 2)) for u in bases]
        np.testing.assert_allclose(line.get_ydata(), expected, rtol=1e-4)


def test_a_face_is_rebuilt_at_the_counts_asked_for(faces, model, svd):
    shown = pictures(plots.reconstruction_figure(model, counts=[2, 9]))
    expected = [faces.matrix.mean(axis=1) + svd[0][:, :k] @ svd[2][:k, 0] for k in (2, 9)]
    np.testing.assert_allclose(np.reshape(shown[:-1], (2, -1)), expected, atol=0.01)


@pytest.mark.parametrize("recipe", ["lda", "fisher"])
def test_fisherfaces_part_the_people_and_are_one_fewer(recipe, faces):
    shown = pictures(plots.fisherfaces_figure(eigenfaces.train(faces, recipe=recipe)))
    assert len(shown) == 5
    weights = (np.reshape(shown, (5, -1)) @ faces.matrix).reshape(5, 6, 10)
    assert np.all(weights.mean(axis=2).var(axis=1) > 5 * weights.var(axis=2).mean(axis=1))


@pytest.mark.parametrize("normalize", ["standardize", "equalize"])
def test_figures_project_faces_as_the_model_normalises_them(normalize, faces):
    model = eigenfaces.train(faces, normalize=normalize, variance=1.0)
    *_, rebuilt, original = pictures(plots.reconstruction_figure(model, index=3))
    np.testing.assert_allclose(rebuilt, original, atol=0.01)
    first, start, *_ = pictures(plots.morph_figure(model, orl_path(1, 4), "s2"))
    np.testing.assert_allclose([first, start], [original, original], atol=0.01)
    assert points(plots.errors_figure(model))[-1, 1] < 0.01
    for figure in (plots.gallery_figure(model), plots.gallery_figure(model, faces=faces)):
        np.testing.assert_allclose(points(figure).var(axis=0), model.space.eigenvalues[:2], 1e-4)
    cut = eigenfaces.train(faces, normalize=normalize, n_components=5)
    spectrum = points(plots.eigenvalues_figure(cut))[:, 1]
    np.testing.assert_allclose(spectrum, model.space.eigenvalues, rtol=1e-4)


def test_a_curve_from_a_sample_says_so(pick):
    model = eigenfaces.train(pick(range(1, 13), range(1, 5)))
    model = model.enroll("Ada", ORL / "s30" / "1.pgm", refit=False)
    assert "dropped (estimated from 48 faces)" in words(plots.variance_figure(model))


def test_a_rebuilt_face_goes_from_the_mean_to_the_original(faces, model, svd):
    shown = pictures(plots.reconstruction_figure(model, index=12))
    kept, mean = model.space.n_components, faces.images.mean(axis=0)
    rebuilt = mean + (svd[0][:, :kept] @ svd[2][:kept, 12]).reshape(mean.shape)
    np.testing.assert_allclose([shown[0], shown[-2]], [mean, rebuilt], atol=0.01)
    np.testing.assert_array_equal(shown[-1], faces.images[12])
    assert np.all(np.diff([np.linalg.norm(step - faces.images[12]) for step in shown[:-1]]) < 0)


def test_a_model_without_faces_claims_no_original(model):
    assert "original" not in words(plots.reconstruction_figure(replace(model, stored_faces=None)))


def test_steps_rise_from_none_to_all_the_components():
    for n_components in range(1, 2001):
        steps = portraits._steps(n_components, 11)
        assert (steps[0], steps[-1], len(steps)) == (0, n_components, min(n_components + 1, 11))
        assert steps == sorted(set(steps))


@pytest.mark.parametrize("recipe", ["classic", "fisher"])
def test_the_gallery_is_placed_by_eigenfaces_whatever_the_recipe(recipe, faces, svd):
    figure = plots.gallery_figure(eigenfaces.train(faces, recipe=recipe))
    np.testing.assert_allclose(abs(points(figure).T), abs(svd[2][:2]), atol=0.1)


def test_thousands_of_people_get_a_short_legend(model):
    weights = np.random.default_rng(0).normal(size=(model.space.n_components, 8000))
    gallery = replace(model.gallery, weights=weights, people=np.arange(8000) // 2)
    names = tuple(f"p{number}" for number in range(4000))
    figure = plots.gallery_figure(replace(model, gallery=gallery, names=names, stored_faces=None))
    assert words(figure.axes[0].get_legend()) == [*names[:8], "3,992 others"]
    drawn = sum(len(line.get_xdata()) for line in figure.axes[0].lines)
    assert any(text.startswith(f"{drawn:,} of 8,000 faces") for text in words(figure))


def test_names_that_look_like_markup_stay_text(model):
    names = ("$x$", "<b>", "_x", r"$\broken{$", "007", "=1+1")
    figure = plots.gallery_figure(replace(model, names=names))
    figure.draw_without_rendering()  # outside our style, as a caller would
    assert words(figure.axes[0].get_legend()) == list(names)


def test_the_callers_style_is_neither_used_nor_changed_even_by_threads(model):
    expected = render(plots.mean_face_figure(model))
    theirs = {"text.usetex": True, "figure.facecolor": "black", "image.origin": "lower"}
    with matplotlib.rc_context(theirs), ThreadPoolExecutor(3) as pool:
        before = matplotlib.rcParams.copy()
        drawn = list(pool.map(lambda _: render(plots.mean_face_figure(model)), range(3)))
        assert dict.__eq__(matplotlib.rcParams, before)
    assert drawn == [expected] * 3


def test_a_figure_is_an_ordinary_matplotlib_figure(model, tmp_path):
    figure = pickle.loads(pickle.dumps(plots.mean_face_figure(model)))
    figure.savefig(tmp_path / "slide.pdf")
    assert (tmp_path / "slide.pdf").read_bytes().startswith(b"%PDF")


def test_redrawing_replaces_the_figures_without_pyplot(tmp_path):
    (tmp_path / "gallery.png").write_text(MARK)
    script = (
        "import sys, eigenfaces; from eigenfaces.plots import save_figures\n"
        "faces = eigenfaces.load_faces(sys.argv[1])\n"
        "save_figures(eigenfaces.train(faces), sys.argv[2])\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, ORL / "s1", tmp_path], check=True)
    assert {path.name for path in tmp_path.iterdir()} == set(NAMES)
    assert (tmp_path / "gallery.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("rescale", [lambda x: x, lambda x: x / 255, lambda x: (x - 112) / 50])
def test_a_bare_subspace_is_drawn_in_true_greys_on_any_scale(faces, rescale):
    space = eigenfaces.fit_pca(rescale(faces.matrix.astype(float)), n_components=10)
    shown = face_on_page(render(plots.mean_face_figure(space, (112, 92))))
    mean = faces.images.mean(axis=0)
    assert np.corrcoef(shown.ravel(), mean.ravel())[0, 1] > 0.99
    assert 0.7 < shown.std() / mean.std() < 1.05
    assert abs(shown.mean() - mean.mean()) < 20


def test_a_bare_subspace_gives_the_figures_that_its_model_does(faces, model, tmp_path):
    space, shape = model.space, model.shape
    assert render(plots.eigenfaces_figure(space, shape)) == render(plots.eigenfaces_figure(model))
    ours, theirs = plots.gallery_figure(space, faces=faces), plots.gallery_figure(model)
    np.testing.assert_allclose(points(ours), points(theirs), atol=0.1)
    written = plots.save_figures(space, tmp_path, shape=shape, rebuild=orl_path(9, 1))
    assert [path.name for path in written] == NAMES[:4]


@pytest.mark.parametrize("photo", [orl_path(30, 1), orl_face(30, 1), orl_face(30, 1).ravel() / 255])
def test_a_stranger_is_rebuilt_by_projection(faces, model, svd, photo):
    face, mean = orl_face(30, 1), faces.images.mean(axis=0)
    basis = svd[0][:, : model.space.n_components]
    expected = mean + (basis @ (basis.T @ (face - mean).ravel())).reshape(face.shape)
    bare = eigenfaces.fit_pca(faces.matrix / 255, n_components=basis.shape[1])
    for subject, white in ((model, 255), (bare, 1)):
        figure = plots.reconstruction_figure(subject, face.shape, photo=photo)
        shown = np.array(pictures(figure)[-2:]) * 255 / white
        np.testing.assert_allclose(shown, [expected, face], atol=0.01)
        assert f"error {np.sqrt(np.mean((expected - face) ** 2)):.1f}" in words(figure)


def test_a_photo_is_aligned_as_for_recognition(model):
    photo = scene((1, 1, 2, 200, 100))
    [match] = model.recognize(photo)
    shown = pictures(plots.reconstruction_figure(model, photo=photo))
    np.testing.assert_allclose(shown[-1], match.face)


def test_a_morph_goes_in_even_steps_between_two_rebuilt_faces(faces, model, svd):
    figure = plots.morph_figure(model, "s2", orl_path(5, 3), steps=3)
    kept, mean = model.space.n_components, faces.matrix.mean(axis=1)
    start, end = (mean + svd[0][:, :kept] @ svd[2][:kept, index] for index in (10, 42))
    expected = [faces.matrix[:, 10], start, (start + end) / 2, end, faces.matrix[:, 42]]
    np.testing.assert_allclose(np.reshape(pictures(figure), (5, -1)), expected, atol=0.01)
    assert words(figure)[-4:-1] == ["0%", "50%", "100%"]


@pytest.mark.parametrize(
    ("draw", "cure"),
    [
        (lambda m: plots.eigenfaces_figure(m, top=0), "at least 1"),
        (lambda m: plots.reconstruction_figure(m, index=60), "from 0 to 59"),
        (lambda m: plots.reconstruction_figure(m, counts=[5, 60]), "more components"),
        (lambda m: plots.reconstruction_figure(m, counts=5), "a list"),
        (lambda m: plots.fisherfaces_figure(m), "train lda or fisher"),
        (lambda m: plots.errors_figure(m, faces=m.faces), "not enrolled"),
        (lambda m: plots.errors_figure(m.space), "give a model"),
        (lambda m: plots.morph_figure(m, "s1", "s2", steps=1), "from 2 to 100"),
        (lambda m: plots.morph_figure(m, "s1", "s99"), "s99 is neither a file nor an enrolled"),
        (lambda m: plots.morph_figure(m, "s1", scene()), "no face was found"),
        (lambda m: plots.mean_face_figure(m.space), r"give shape=\(height, width\) with 10,304"),
        (lambda m: plots.mean_face_figure(m.space, (100, 92)), "10,304 pixels in all"),
        (lambda m: plots.mean_face_figure(m, (92, 112)), r"shape is \(112, 92\)"),
        (lambda m: plots.reconstruction_figure(m.space, m.shape), "photo="),
        (lambda m: plots.gallery_figure(m.space), "faces="),
        (lambda m: plots.variance_figure("model.npz"), "eigenfaces.load"),
        (lambda m: plots.save_figures(m, "", format="gif"), "png, svg, pdf"),
        (lambda m: plots.save_figures(m, "", morph="s1"), "a pair"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cure(model, draw, cure):
    with pytest.raises(eigenfaces.InputError, match=cure):
        draw(model)


def test_an_svg_holds_each_face_upright_and_no_markup_from_names(faces, model):
    page = ElementTree.fromstring(render(plots.mean_face_figure(model), "svg"))
    [image] = page.findall(".//{*}image")
    link = image.get("{http://www.w3.org/1999/xlink}href")
    assert "scale(1 -1)" in image.get("transform")  # matplotlib stores the lowest row first
    with Image.open(io.BytesIO(base64.b64decode(link.split(",")[1]))) as stored:
        shown = np.asarray(stored.convert("L").resize((92, 112)))[::-1]
    assert abs(shown - faces.images.mean(axis=0)).mean() < 1.5
    named = Faces.from_images(faces.images[:2], ["--><script/>", "&"])
    page = ElementTree.fromstring(render(plots.gallery_figure(model, faces=named), "svg"))
    assert not page.findall(".//{*}script")


def test_a_model_of_one_photo_has_all_its_figures(tmp_path):
    model = eigenfaces.empty_model().enroll("Ada", orl_path(1, 1))
    assert [path.name for path in plots.save_figures(model, tmp_path)] == NAMES
    np.testing.assert_array_equal(
        pictures(plots.reconstruction_figure(model))[-1], model.faces.images[0]
    )
    assert len(points(plots.gallery_figure(model))) == 1
    assert "of a population" in words(plots.mean_face_figure(model))[-1]


def test_a_model_with_no_people_leaves_no_figure_of_anyone(tmp_path):
    for name in ("mean-face.png", "gallery.svg", "morph.png"):
        (tmp_path / name).write_text(MARK)
    (tmp_path / "variance.png").write_text("mine")
    with pytest.warns(eigenfaces.Notice, match="no people"):
        assert plots.save_figures(eigenfaces.empty_model(), tmp_path) == []
    assert [path.name for path in tmp_path.iterdir()] == ["variance.png"]

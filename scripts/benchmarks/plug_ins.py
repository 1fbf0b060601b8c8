"""The two example recipes, and how cautious the prior is for features that it knows nothing of."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, ROOT, print_table, verdict
from benchmarks.galleries import Pool, lfw_pool, mean_outcome, pool_of
from benchmarks.processes import run_process, setting
from eigenfaces import Faces, empty_model
from eigenfaces.faces.loading import face_matrix
from eigenfaces.io.collections import Photo, find_images

Describe = Callable[[np.ndarray], np.ndarray]
FUNCTIONS = "hog", "network", "thumbnail", "histogram"
TAIL_RATES = np.array([1e-2, 3e-3, 1e-3, 3e-4])
N_AVERAGED = 300  # faces of FairFace; as many others are tested
recipes = SimpleNamespace()  # what the entry points name


def run() -> None:
    """Measure and print."""
    data = data_folder()
    lfw, caltech = lfw_pool(data), pool_of(data / "caltech-enrol.csv", data / "caltech-probe.csv")
    fairface = _fairface(data)
    with tempfile.TemporaryDirectory() as folder:
        _install(Path(folder))
        mean = np.mean([recipes.network(face) for face in fairface.images[:N_AVERAGED]], axis=0)
        mean += import_module("eigenfaces_dlib")._mean
        print("dlib's mean", mean.reshape(-1, 8).round(3), sep="\n")
        print_table("dlib's priors", ("Against", "Centre", "Scale"), _dlib_priors(lfw.half(0)))
        galleries = [("LFW", lfw, *size) for size in ((5, 1), (5, 5), (20, 5))]
        galleries += [("LFW, other half", lfw.half(1), 20, 5), ("Caltech", caltech, 5, 3)]
        galleries += [("FairFace", Pool(fairface.select(range(N_AVERAGED, len(fairface)))), 15, 1)]
        print_table(
            "Named rightly, and strangers named, at each model's own 1%",
            ("Gallery", "robust", "dlib"),
            [
                [f"{title} {people} x {photos}"]
                + [_named(pool, people, photos, recipe) for recipe in ("robust", "dlib")]
                for title, pool, people, photos in galleries
            ],
        )
        print_table(
            "The cautious prior, in the worst of six small kinds of gallery, %",
            ("Set", "Features", "Strangers named", "Strangers verified", ""),
            _caution_rows({"LFW": lfw, "Caltech": caltech, "ORL": pool_of(ORL)}),
        )


def _fairface(data: Path) -> Faces:
    photos = [Photo(path, path.name) for path in find_images(data / "groups")[: 3 * N_AVERAGED]]
    return face_matrix(photos, empty_model().aligner()).select(range(2 * N_AVERAGED))


def _install(folder: Path) -> None:
    python = setting("EIGENFACES_DLIB_PYTHON", "the Python of an environment with dlib")
    site = run_process(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))")
    sys.path += [site.strip(), str(folder), *map(str, (ROOT / "examples").iterdir())]
    embedder = import_module("eigenfaces_dlib").RECIPE
    recipes.network = _remembering(embedder.describe)
    recipes.dlib = replace(embedder, describe=recipes.network)
    recipes.hog = _remembering(import_module("eigenfaces_hog").describe)
    recipes.thumbnail = lambda face: face[::4, ::4]
    recipes.histogram = lambda face: np.bincount(face.ravel() // 16, minlength=16)
    entries = (f"{name} = {__name__}:recipes.{name}" for name in vars(recipes))
    (about := folder / "measured-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: measured\nVersion: 1\n")
    (about / "entry_points.txt").write_text("\n".join(["[eigenfaces.recipes]", *entries]))


def _remembering(describe: Describe) -> Describe:
    """Every draw asks about the same faces."""
    known: dict[bytes, np.ndarray] = {}

    def recall(face: np.ndarray) -> np.ndarray:
        if (key := face.tobytes()) not in known:
            known[key] = describe(face)
        return known[key]

    return recall


def _dlib_priors(pool: Pool) -> Iterable[tuple[str, ...]]:
    """A logistic's quantiles are linear in the log odds, so a line through the tail gives both."""
    weights = empty_model("dlib").weigh(pool.faces.images)
    known, strangers = np.split(weights, [-pool.outsiders], axis=1)
    people = pool.faces.people[: -pool.outsiders]
    fives = [x for who in set(people) for x in np.array_split(np.flatnonzero(people == who), 4)]
    means = np.array([known[:, each].sum(axis=1) for each in fives]).T
    for title, columns in {"A mean of five": means, "One face": known}.items():
        cosines = strangers.T @ columns / np.linalg.norm(columns, axis=0)
        tail = np.quantile(cosines, 1 - TAIL_RATES)
        scale, centre = np.polyfit(np.log(1 / TAIL_RATES - 1), tail, 1)
        yield title, f"{centre:.3f}", f"{scale:.4f}"


def _named(pool: Pool, people: int, photos: int, recipe: str) -> str:
    got = mean_outcome(pool.draws(people, photos), recipe=recipe)
    return f"{100 * got.named:.1f}, {100 * got.strangers:.1f}"


def _caution_rows(pools: dict[str, Pool]) -> Iterable[tuple[str, ...]]:
    for title, pool in pools.items():
        for recipe in FUNCTIONS:
            sizes = (1, 1), (1, 5), (2, 1), (3, 3), (5, 1), (10, 3)
            worst = np.max([_accepted(pool, *size, recipe) for size in sizes], axis=0)
            yield title, recipe, *(f"{100 * x:.1f}" for x in worst), verdict(worst.max() <= 0.015)


def _accepted(pool: Pool, people: int, photos: int, recipe: str) -> np.ndarray:
    """The shares of strangers who get a name, and of pairs of them who are called one person."""
    shares, random = [], np.random.default_rng(0)
    for draw in pool.draws(people, photos, 4):
        model = draw.train(recipe=recipe)
        strangers = pool.faces.select(random.permutation(draw.strangers)[:120])
        faces, names = strangers.aligned(), np.array(strangers.labels)
        same = np.array([x.same for x in model.verify_aligned(faces[1:], faces[:-1])])
        named = [match.name is not None for match in model.match(faces, top=1)]
        shares.append([np.mean(named), same[names[1:] != names[:-1]].mean()])
    return np.mean(shares, axis=0)

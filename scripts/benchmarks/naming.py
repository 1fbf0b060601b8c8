"""How many known faces get their name, and how many strangers get one, at a model's own 1%."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, print_table, verdict
from benchmarks.galleries import Draw, Outcome, Pool, group_pools, lfw_pool, mean_outcome, pool_of
from benchmarks.processes import run_process, setting

LFW_TARGETS = {(1, 5): 95, (2, 5): 92, (5, 1): 56, (5, 5): 90, (12, 5): 87, (30, 3): 77}
DLIB_THRESHOLD = 0.6  # the one that dlib documents
HEADER = (
    "Gallery",
    "Rank 1",
    "Named",
    "Or probably",
    "Strangers",
    "Worst",
    "At 0.1%",
    "At 10%",
    "Doubts",
    "",
)


def run() -> None:
    """Measure and print."""
    data = data_folder()
    lfw = lfw_pool(data)
    for title, pool in (("LFW", lfw), ("LFW, the half that chose no setting", lfw.half(1))):
        print_table(f"{title}, %", HEADER, _lfw_rows(pool))
    print_table("LFW with the cascade, %", HEADER, _cascade_rows(lfw, lfw_pool(data, "cascade")))
    caltech = pool_of(data / "caltech-enrol.csv", data / "caltech-probe.csv")
    print_table("One camera and room, %", HEADER, _same_camera_rows(caltech, pool_of(ORL)))
    print_table(
        "verify with no model, on every pair of a set, %",
        ("Set", "Impostors accepted", "Genuine accepted", "Or probably", ""),
        _verify_rows(
            {"LFW": lfw, "LFW, other half": lfw.half(1), "Caltech": caltech, "ORL": pool_of(ORL)}
        ),
    )
    print_table(
        "15 FairFace people of one group, with a photo each, %",
        ("Group", "Strangers named", "Worst", ""),
        _group_rows(data),
    )
    print_table(
        "dlib's pretrained network on the same LFW draws, %",
        ("Gallery", "Rank 1", f"Named at {DLIB_THRESHOLD}", "Strangers", "Named at exactly 1%"),
        _dlib_rows(lfw),
    )


def _lfw_draws(pool: Pool) -> dict[str, tuple[list[Draw], int]]:
    drawn = {f"{p} x {n}": (list(pool.draws(p, n)), aim) for (p, n), aim in LFW_TARGETS.items()}
    return drawn | {"All x 10": ([pool.own_split()], 0)}


def _lfw_rows(pool: Pool) -> Iterable[list[str]]:
    for title, (draws, aim) in _lfw_draws(pool).items():
        got = mean_outcome(draws)
        yield _row(title, got, 100 * got.named >= aim and _holds_rate(got))
    clean = mean_outcome(pool.draws(6, 6))
    yield _row("6 x 6", clean, clean.false_doubts < 0.02)
    got = mean_outcome([replace(draw, swapped=(0, 6)) for draw in pool.draws(6, 6)])
    met = got.named >= clean.named - 0.08 and got.strangers <= 0.015 and got.swaps_found > 0.5
    yield _row(f"6 x 6, two swapped; both found in {got.swaps_found:.0%}", got, met)


def _holds_rate(got: Outcome) -> bool:
    return 0.01 / 3 <= got.strangers <= 0.015


def _cascade_rows(yunet: Pool, cascade: Pool) -> Iterable[list[str]]:
    """A photo in which the cascade finds no face is in no draw, so its share is taken off."""
    found = (len(cascade.faces) - cascade.outsiders) / (len(yunet.faces) - yunet.outsiders)
    for size in LFW_TARGETS:
        got, best = (mean_outcome(pool.draws(*size)) for pool in (cascade, yunet))
        got = replace(got, named=found * got.named)
        yield _row(
            "{} x {}".format(*size), got, got.named >= best.named - 0.04 and _holds_rate(got)
        )


def _same_camera_rows(caltech: Pool, orl: Pool) -> Iterable[list[str]]:
    for name, pool, people, photos in (
        ("Caltech", caltech, 2, 3),
        ("Caltech", caltech, 5, 3),
        ("ORL", orl, 5, 5),
        ("ORL", orl, 10, 1),
        ("ORL", orl, 30, 5),
    ):
        got = mean_outcome(pool.draws(people, photos), recipe="robust")
        yield _row(f"{name} {people} x {photos}, robust", got, _holds_rate(got))
    for people, photos, least in ((30, 9, 0.78), (3, 5, 0.6)):
        got = mean_outcome(orl.draws(people, photos), recipe="classic")
        met = got.named >= least and got.strangers <= 0.02
        yield _row(f"ORL {people} x {photos}, classic", got, met)


def _verify_rows(pools: dict[str, Pool]) -> Iterable[list[str]]:
    impostors = eigenfaces.empty_model().calibration.pair_impostors
    assert impostors
    for title, pool in pools.items():
        scores, same = pool.pair_scores()
        rates = impostors.rate(scores)
        shares = (
            np.mean(rates[~same] < 0.01),
            np.mean(rates[same] < 0.01),
            np.mean(rates[same] < 0.1),
        )
        met = shares[0] <= 0.025 and shares[1] >= 0.55 and shares[2] >= 0.8
        yield [title, *(f"{100 * share:.2f}" for share in shares), verdict(bool(met))]


def _group_rows(data: Path) -> Iterable[list[str]]:
    for group, pool in group_pools(data).items():
        got = mean_outcome(pool.draws(15, 1), recipe="robust")
        shares = (f"{100 * each:.1f}" for each in (got.strangers, got.worst))
        yield [group, *shares, verdict(got.strangers <= 0.03)]


def _dlib_rows(pool: Pool) -> Iterable[list[str]]:
    """By the nearest enrolled photo. One in which dlib finds no face matches nothing."""
    python = setting("EIGENFACES_DLIB_PYTHON", "the Python of an environment with dlib")
    with tempfile.TemporaryDirectory() as folder:
        listing, output = Path(folder, "paths.json"), Path(folder, "described.npy")
        listing.write_text(json.dumps([str(path) for path in pool.faces.paths]))
        run_process(
            python, Path(__file__).with_name("peers") / "dlib_describe.py", listing, output, 1
        )
        described = np.load(output)
    apart, labels = np.nan_to_num(cdist(described, described), nan=9), np.array(pool.faces.labels)
    for title, (draws, _) in _lfw_draws(pool).items():
        shares = []
        for draw in draws:
            known, unknown = (
                apart[np.ix_(each, draw.gallery)] for each in (draw.probes, draw.strangers)
            )
            nearest, strangers = known.min(axis=1), np.sort(unknown.min(axis=1))
            right = (labels[draw.gallery[known.argmin(axis=1)]] == labels[draw.probes]) & (
                nearest < 9
            )
            own, best = nearest < DLIB_THRESHOLD, nearest < strangers[len(strangers) // 100]
            shares.append(
                [
                    each.mean()
                    for each in (right, right & own, strangers < DLIB_THRESHOLD, right & best)
                ]
            )
        yield [title, *(f"{100 * share:.1f}" for share in np.mean(shares, axis=0))]


def _row(title: str, got: Outcome, met: bool) -> list[str]:
    shares = (
        got.nearest,
        got.named,
        got.probable,
        got.strangers,
        got.worst,
        got.at_tenth,
        got.at_ten,
        got.false_doubts,
    )
    return [title, *(f"{100 * share:.{1 + (share < 0.01)}f}" for share in shares), verdict(met)]

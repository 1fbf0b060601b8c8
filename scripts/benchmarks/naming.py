"""How many known faces get their name, and how many strangers get one, at a model's own 1%."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, print_table, verdict
from benchmarks.galleries import Outcome, Pool, group_pools, lfw_pool, mean_outcome, pool_of
from eigenfaces.detection.aligner import Aligner
from eigenfaces.faces.loading import face_matrix
from eigenfaces.io.collections import Photo, find_images

# People and photos, and how many such galleries: the rate of a small one hangs on who is in it.
LFW_DRAWS = {(1, 5): 120, (2, 5): 80, (5, 1): 80, (5, 5): 60, (12, 5): 30, (30, 3): 20}
HEADER = (
    "Gallery",
    "Rank 1",
    "Named",
    "Or probably",
    "Strangers",
    "Worst",
    "At 0.01%",
    "At 0.1%",
    "At 10%",
    "Doubts",
    "",
)


def run() -> None:
    """Measure and print."""
    data = data_folder()
    whole = lfw_pool(data, crowd=True)
    lfw, cascade = whole.half(1, outsiders_only=True), lfw_pool(data, "cascade")
    print_table("LFW, with the strangers who fitted nothing, %", HEADER, _lfw_rows(lfw))
    print_table("LFW's pairs: other people, and the same strangers, %", HEADER, _others(data, lfw))
    print_table("LFW with the cascade, %", HEADER, _cascade_rows(cascade, whole))
    orl = pool_of(ORL)
    caltech = pool_of(data / "caltech-enrol.csv", data / "caltech-probe.csv")
    print_table("One camera and room, %", HEADER, _same_camera_rows(caltech, orl))
    print_table(
        "verify with no model, on every pair of a set, %",
        ("Set", "Impostors accepted", "Genuine accepted", "Or probably", ""),
        _verify_rows({"LFW": lfw, "Caltech": caltech, "ORL": orl}),
    )
    print_table(
        "15 FairFace people of one group, with a photo each, %",
        ("Group", "Strangers named", "Worst", ""),
        _group_rows(data),
    )


def _lfw_rows(pool: Pool) -> Iterable[list[str]]:
    drawn = {"{} x {}".format(*size): pool.draws(*size, n) for size, n in LFW_DRAWS.items()}
    for title, draws in (drawn | {"All x 10": iter([pool.own_split()])}).items():
        got = mean_outcome(draws)
        yield _row(title, got, _holds_rate(got))
    clean = mean_outcome(pool.draws(6, 6))
    yield _row("6 x 6", clean, clean.false_doubts < 0.02)
    got = mean_outcome([replace(draw, swapped=(0, 6)) for draw in pool.draws(6, 6)])
    met = got.named >= clean.named - 0.08 and got.strangers <= 0.015 and got.swaps_found > 0.5
    yield _row(f"6 x 6, two swapped; both found in {got.swaps_found:.0%}", got, met)


def _holds_rate(got: Outcome) -> bool:
    return 0.005 <= got.strangers <= 0.014 and 0.0005 <= got.at_tenth <= 0.002


def _others(data: Path, lfw: Pool) -> Iterable[list[str]]:
    """They chose no setting. Few have a photo to spare, so only the strangers' figures count."""
    strangers = lfw.faces.select(np.arange(len(lfw.faces))[-lfw.outsiders :])
    seen = {path.stem[:-5] for path in lfw.faces.paths}  # Name_0001
    photos = [Photo(path, path.stem[:-5]) for path in find_images(data / "lfw-pairs")]
    counts = Counter(photo.name for photo in photos)
    photos = [photo for photo in photos if counts[photo.name] >= 3 and photo.name not in seen]
    others = face_matrix(photos, Aligner(strangers.alignment))
    pool = Pool(replace(others, skipped=()).joined(strangers), len(strangers))
    for people, count in ((5, 60), (50, 4)):
        got = mean_outcome(pool.draws(people, 3, count))
        yield _row(f"{people} x 3", got, _holds_rate(got))


def _cascade_rows(cascade: Pool, yunet: Pool) -> Iterable[list[str]]:
    """A photo in which the cascade finds no face is in no draw, so its share is taken off."""
    found = (len(cascade.faces) - cascade.outsiders) / (len(yunet.faces) - yunet.outsiders)
    for size in ((5, 1), (5, 5), (30, 3)):
        got = mean_outcome(cascade.draws(*size))
        got = replace(got, named=found * got.named)
        yield _row("{} x {}".format(*size), got, got.strangers <= 0.015)


def _same_camera_rows(caltech: Pool, orl: Pool) -> Iterable[list[str]]:
    for name, pool, people, photos in (
        ("Caltech", caltech, 2, 3),
        ("Caltech", caltech, 5, 1),
        ("Caltech", caltech, 5, 3),
        ("ORL", orl, 5, 5),
        ("ORL", orl, 10, 1),
        ("ORL", orl, 30, 5),
    ):
        got = mean_outcome(pool.draws(people, photos), recipe="robust")
        yield _row(f"{name} {people} x {photos}, robust", got, got.strangers <= 0.014)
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


def _row(title: str, got: Outcome, met: bool) -> list[str]:
    shares = (
        got.nearest,
        got.named,
        got.probable,
        got.strangers,
        got.worst,
        got.at_hundredth,
        got.at_tenth,
        got.at_ten,
        got.false_doubts,
    )
    return [
        title,
        *(f"{100 * share:.{1 + (share < 0.02) + (share < 0.001)}f}" for share in shares),
        verdict(met),
    ]

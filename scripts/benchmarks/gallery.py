"""Finding one person among strangers, and adding one photo to a large gallery."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import eigenfaces
from benchmarks.common import best_time, duration, print_table, verdict
from benchmarks.processes import EIGENFACES, run_process, setting
from eigenfaces.detection.aligner import AlignedFace, Aligner
from eigenfaces.faces.scan import scan_one
from eigenfaces.io.collections import find_images, list_photos
from eigenfaces.runtime.threads import in_threads

PEOPLE, PHOTOS, TOP = 5, 5, 10
TARGET_PRECISION = 0.85


def run() -> None:
    """Measure and print."""
    lfw = Path(setting("EIGENFACES_DATA", "the folder of the public face sets"), "lfw")
    finding(lfw)
    enrolling(lfw)


def finding(lfw: Path) -> None:
    """Deal LFW's people into galleries, and look for each among the others and the strangers."""
    gallery, _ = eigenfaces.load_faces(lfw / "enrol").hold_out(10 - PHOTOS)
    owners = {
        each.path: each.name for side in ("enrol", "probe") for each in list_photos(lfw / side)
    }
    others = [path for path in owners if path not in set(gallery.paths)]
    strangers = find_images(lfw / "strangers")
    # Detection is the same for every search, and takes most of its time, so it is done once.
    paths = others + strangers
    aligned = dict(
        zip(paths, in_threads(partial(_faces, Aligner(gallery.alignment)), paths), strict=True)
    )

    names = np.random.default_rng(0).permutation(gallery.names).tolist()
    shares = []
    for start in range(0, len(names) - PEOPLE + 1, PEOPLE):
        people = names[start : start + PEOPLE]
        model = eigenfaces.train(gallery.select([name in people for name in gallery.labels]))
        heap = [path for path in others if owners[path] in people] + strangers
        faces = [face for path in heap for face, _ in aligned[path]]
        whose = np.array([main and owners.get(path) for path in heap for _, main in aligned[path]])
        weights = model.weigh(np.array([face.image for face in faces]))
        for name in people:
            distances = [each.distance for each in model.match(faces, person=name, weights=weights)]
            best = np.argsort(distances)[:TOP]
            shares.append(np.mean(whose[best] == name))

    started = time.perf_counter()
    search = eigenfaces.find(name, heap, model=model, top=TOP)
    seconds = time.perf_counter() - started
    if [found.match.box for found in search.found] != [faces[index].box for index in best]:
        raise SystemExit("find ranks the faces differently from this benchmark")
    mean, worst_gallery = np.mean(shares), np.reshape(shares, (-1, PEOPLE)).mean(axis=1).min()
    print_table(
        f"Share of a person's top {TOP} that is them: {len(shares) // PEOPLE} galleries of "
        f"{PEOPLE} people x {PHOTOS} photos",
        ("Mean", "Worst gallery", "Worst person", "People at the target", "Target", "", "A search"),
        [
            (
                *(f"{share:.1%}" for share in (mean, worst_gallery, min(shares))),
                f"{np.sum(np.array(shares) >= TARGET_PRECISION)} of {len(shares)}",
                f"{TARGET_PRECISION:.0%}",
                verdict(float(mean) >= TARGET_PRECISION),
                f"{search.photos} photos in {duration(seconds)}",
            )
        ],
    )


def enrolling(lfw: Path) -> None:
    """Add one photo to a fresh copy of a model."""
    newcomer = find_images(lfw / "strangers")[0]
    with tempfile.TemporaryDirectory() as folder:
        eigenfaces.train(lfw / "enrol").save(trained := Path(folder, "trained.npz"))

        def enroll() -> None:
            copy = shutil.copy(trained, Path(folder, "copy.npz"))
            run_process(*EIGENFACES, "enroll", "Newcomer", newcomer, "--model", copy)

        print(
            f"Enrolling one photo among LFW's 620, whole process: {duration(best_time(enroll))}\n"
        )


def _faces(aligner: Aligner, path: Path) -> list[tuple[AlignedFace, bool]]:
    """Each face in a photo, and whether it is the one that LFW's label is about."""
    faces = scan_one(path, aligner)
    main = max(faces, key=lambda face: face.prominence, default=None)
    return [(face, face is main) for face in faces]

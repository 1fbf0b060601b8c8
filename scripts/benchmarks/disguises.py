"""Does a disguise lend its name? Someone wears it in all five photos, and so does every stranger.

These are drawn on the photos, in which the face is then found afresh. The face space was taught
with other shapes, drawn by other code on aligned faces.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.accuracy import data_folder
from benchmarks.common import print_table, verdict
from benchmarks.galleries import Draw, Pool, lfw_pool, mean_outcome
from eigenfaces import Faces
from eigenfaces.detection.aligner import Aligner, Alignment
from eigenfaces.detection.results import main_face
from eigenfaces.detection.template import PHOTO_SHAPE
from eigenfaces.faces.loading import face_matrix
from eigenfaces.features import bands
from eigenfaces.io.collections import Photo, find_images, list_photos
from eigenfaces.io.images import read_image

Disguise = Callable[[Image.Image, np.ndarray], Image.Image]  # given the eyes, as x + iy

MOST_NAMED = 0.05
DAMPINGS = (bands.LIMIT, bands.STEEPNESS), (1.4, 3), (2.2, 3), (1.8, 2), (1.8, 5)
ONE_OF_EACH = "Oval sunglasses", "White mask", "Brimmed hat", "Heavy blur"
_ALIGNER = Aligner(Alignment("yunet", PHOTO_SHAPE))


def _drawn(*shapes: tuple[int, Iterable[complex]]) -> Disguise:
    """Each shape is a grey level and an outline, in eye gaps from between the eyes."""

    def wear(photo: Image.Image, eyes: np.ndarray) -> Image.Image:
        for grey, outline in shapes:
            points = eyes.mean() + (eyes[1] - eyes[0]) * np.array(outline)
            ImageDraw.Draw(photo).polygon([(at.real, at.imag) for at in points], fill=grey)
        return photo

    return wear


def _oval(centre: complex, across: float, down: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 40)
    return centre + across * np.cos(angles) + 1j * down * np.sin(angles)


def _mirrored(*right: complex) -> list[complex]:
    """The whole of an outline, from its right half."""
    return [*right, *(-np.conj(right[::-1]))]


def _mosaic(photo: Image.Image, eyes: np.ndarray) -> Image.Image:
    blocks = photo.reduce(max(round(abs(eyes[1] - eyes[0]) / 8), 1))
    return blocks.resize(photo.size, Image.Resampling.NEAREST)


def _out_of_focus(radius: float) -> Disguise:
    return lambda photo, eyes: photo.filter(
        ImageFilter.BoxBlur(radius * float(abs(eyes[1] - eyes[0])))
    )


_BRIDGE = _mirrored(1.1 - 0.13j, 1.1 - 0.05j)
_AVIATORS = _mirrored(0.9 - 0.24j, 1 + 0.1j, 0.85 + 0.42j, 0.55 + 0.46j, 0.2 + 0.2j, 0.08 - 0.16j)
_CAT_EYES = _mirrored(-0.1j, 0.3 - 0.2j, 1.1 - 0.38j, 0.85 + 0.2j, 0.3 + 0.24j, 0.1)
_SQUARE = np.array([0.12 - 0.22j, 0.9 - 0.22j, 0.9 + 0.27j, 0.12 + 0.27j])
_MASK = _mirrored(0.3j, 0.3 + 0.42j, 0.95 + 0.5j, 0.9 + 1.3j, 0.4 + 1.85j)
_STRAPS = _mirrored(1.2 + 0.1j, 0.9 + 0.6j, 0.9 + 0.68j, 1.2 + 0.2j)[:4]
_BANDANA = _mirrored(1.15 + 0.55j, 1 + 1.2j, 2.3j)
_DOTS = [(230, _oval(x / 3 + 1j * y, 0.06, 0.06)) for x in range(-2, 3) for y in (0.8, 1.1, 1.4)]
DISGUISES: dict[str, Disguise] = {
    "Oval sunglasses": _drawn(*((12, _oval(x, 0.42, 0.3)) for x in (-0.5, 0.5)), (12, _BRIDGE)),
    "Aviator sunglasses": _drawn((45, _AVIATORS)),
    "Cat-eye sunglasses": _drawn((0, _CAT_EYES)),
    "White mask": _drawn((225, _MASK), (225, _STRAPS), (225, -np.conj(_STRAPS))),
    "Black mask": _drawn((20, _oval(1.15j, 0.95, 0.72))),
    "Spotted bandana": _drawn((90, _BANDANA), *_DOTS),
    "Brimmed hat": _drawn((30, _oval(-0.62j, 1.7, 0.3)), (45, _oval(-1.2j, 1.05, 0.7))),
    "White cap": _drawn((235, _mirrored(0.7 - 1.7j, 1.2 - 0.9j, 1.15 - 0.2j, 0.5 - 0.45j))),
    "Blur": _out_of_focus(0.1),
    "Heavy blur": _out_of_focus(0.2),
    "Mosaic": _mosaic,
    "Square sunglasses": _drawn((25, _SQUARE), (25, -np.conj(_SQUARE)), (25, _BRIDGE)),
    "Small round sunglasses": _drawn(*((5, _oval(x, 0.3, 0.3)) for x in (-0.5, 0.5))),
    # These chose no setting.
    "Big grey sunglasses": _drawn(*((70, _oval(x + 0.05j, 0.5, 0.4)) for x in (-0.52, 0.52))),
    "Blue mask": _drawn((165, _mirrored(0.85 + 0.45j, 0.85 + 1.6j))),
    "Woollen hat": _drawn((110, _mirrored(0.8 - 1.8j, 1.2 - 0.3j))),
    "Gaussian blur": lambda photo, eyes: photo.filter(ImageFilter.GaussianBlur(4)),
}


def run() -> None:
    """Measure and print."""
    data = data_folder()
    enrolled = list_photos(data / "lfw/enrol")
    wearers = sorted({photo.name for photo in enrolled})[::3]
    photos = [photo for name in wearers for photo in [x for x in enrolled if x.name == name][:6]]
    photos += [Photo(path, "stranger") for path in find_images(data / "lfw/strangers")[::3]]
    plain = face_matrix(photos, _ALIGNER)
    greys = [read_image(path).grey for path in plain.paths]
    found = [main_face(_ALIGNER.detector.detect(grey), grey.shape) for grey in greys]
    eyes = [face.points[:2] if face else None for face in found]
    worn = {title: _wearing(how, plain, eyes) for title, how in DISGUISES.items()}
    print_table(
        "One of five LFW people wears it in all five photos, %",
        ("Disguise", "Strangers in it who get that name", "Worst", "The wearer named", ""),
        ([title, *_row(plain, faces)] for title, faces in worn.items()),
    )
    choosing(lfw_pool(data).half(0), plain, [worn[title] for title in ONE_OF_EACH])


def choosing(lfw: Pool, plain: Faces, worn: Sequence[Faces]) -> None:
    """What a stronger or weaker damping of the bands gains, and costs plain photos."""
    rows = []
    for limit, steepness in DAMPINGS:
        with patch.multiple(bands, LIMIT=limit, STEEPNESS=steepness):
            named = mean_outcome(replace(lfw).draws(5, 5, 40)).named  # a copy is weighed anew
            lent = [_row(plain, faces)[0] for faces in worn]
        rows.append([limit, steepness, f"{100 * named:.1f}", *lent])
    header = "Limit", "Steepness", "Plain 5 x 5 named", *ONE_OF_EACH
    print_table("The damping that ships, and then others, %", header, rows)


def _wearing(disguise: Disguise, faces: Faces, eyes: Sequence[np.ndarray | None]) -> Faces:
    """Those in whose disguised photo a face is still found."""
    kept, columns = [], []
    for index, (path, pair) in enumerate(zip(faces.paths, eyes, strict=True)):
        if pair is not None:
            worn = disguise(Image.fromarray(read_image(path).grey.copy()), pair)
            for face in _ALIGNER.faces(read_image(np.array(worn)), main_only=True):
                kept.append(index)
                columns.append(face.image.ravel())
    return replace(faces.select(kept), matrix=np.array(columns).T, keys=())


def _row(plain: Faces, worn: Faces) -> list[str]:
    """Each person is the wearer once, beside the next four, and their sixth photo is the probe."""
    pool = Pool(replace(plain, keys=()).joined(worn))
    labels, is_worn = np.array(pool.faces.labels), np.arange(len(pool.faces)) >= len(plain)
    people, lent, named = [name for name in plain.names if name != "stranger"], [], []
    strangers = np.flatnonzero(is_worn & (labels == "stranger"))
    for number, wearer in enumerate(people):
        if len(own := np.flatnonzero(is_worn & (labels == wearer))) < 5:
            continue
        others = [np.flatnonzero(labels == x)[:5] for x in (2 * people)[number + 1 : number + 5]]
        draw = Draw(pool, np.concatenate([own[:5], *others]), own[5:], strangers)
        model = draw.train()
        assert model.calibration.impostors
        names, scores = draw.best(model, strangers)
        lent.append(np.mean((names == wearer) & (model.calibration.impostors.rate(scores) < 0.01)))
        named += [match.name == wearer for match in draw.ask(model, draw.probes)]
    shares = (f"{100 * each:.1f}" for each in (np.mean(lent), max(lent), np.mean(named)))
    return [*shares, verdict(bool(np.mean(lent) <= MOST_NAMED))]

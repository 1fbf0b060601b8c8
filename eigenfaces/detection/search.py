"""Search a picture harder when a first look finds nothing convincing.

A detector sees upright faces of a certain range of sizes. So it is shown other cuts of the picture:
turned, from afar, and in tiles that keep more of a large photo's detail.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenfaces.detection.detectors import Detector
from eigenfaces.detection.results import Detection, as_pairs, distinct_faces
from eigenfaces.detection.warping import HALF_PIXEL, Grey, Placement, cut_out, middle
from eigenfaces.io.images import Picture

TURNS = (1j, -1j, -1)  # quarter turns, the commonest first
AFAR_SIDE, AFAR_SHARE = 256, 0.5  # of a cut that gives room to a face that overfills its photo
SMALL_FACE = 48  # pixels; if no face is wider, shrinking may have hidden others

TILE_SIDE = 1280  # a detector shrinks a larger picture to this
TILE_OVERLAP = 160  # so a face up to this size lies whole in some tile
SCALE_STEP = 4  # and a larger one is still large enough at the next scale
WORTHWHILE_ZOOM, MOST_ENLARGED = 1.25, 2
TILED_PIXELS = 5_000_000  # a photo is tiled at this size, or at half its own sides if that is more
MOST_PIXELS = 64_000_000  # of a photo's detail that are held in memory


def search(
    detector: Detector, picture: Picture, *, thorough: bool = False
) -> tuple[Picture, list[Detection]]:
    """The faces in a picture, largest first. `thorough` goes on after finding some.

    Also returns the picture in whose pixels they are measured, which may have more detail.
    """
    faces = detector.detect(picture.grey)

    def can_stop() -> bool:
        return not thorough and any(_is_convincing(face, detector) for face in faces)

    for placement, shape in _whole_cuts(picture.grey.shape):
        if can_stop():
            break
        faces += _faces_in_cut(detector, picture.grey, placement, shape)
        if can_stop():  # so the first look saw the picture wrongly, and its doubts are chance finds
            faces = [face for face in faces if _is_credible(face, detector)]

    zooms = _tile_zooms(picture, thorough)
    has_large = any(_is_credible(face, detector) and face.box[2] >= SMALL_FACE for face in faces)
    if zooms and (thorough or not has_large):
        sharper = picture.sharper(round(max(picture.shape) * _sharpest_zoom(picture)))
        enlarged = Placement(middle(sharper.grey.shape), picture.scale / sharper.scale)
        faces = [_carried(face, enlarged, picture.grey.shape) for face in faces]
        for turn in _tile_turns(picture):
            for zoom in zooms:
                faces += _faces_in_tiles(detector, sharper.grey, turn / (zoom * sharper.scale))
            if can_stop():
                break
        picture = sharper
    return picture, distinct_faces(faces)


def what_is_tried(detector: Detector, picture: Picture, *, thorough: bool = False) -> str:
    """In words, all that `search` does before it gives up."""
    tried = f"tried {detector.name} at every quarter turn"
    if zooms := _tile_zooms(picture, thorough):
        height, width = (round(side * zooms[0]) for side in picture.shape)
        tried += f", and in tiles at {width}x{height}"
    return tried


def _whole_cuts(shape: tuple[int, ...]) -> Iterator[tuple[Placement, tuple[int, int]]]:
    for turn in TURNS:
        yield Placement(middle(shape), turn), _turned(shape, turn)
    yield Placement(middle(shape), max(shape) / (AFAR_SHARE * AFAR_SIDE)), (AFAR_SIDE, AFAR_SIDE)


def _sharpest_zoom(picture: Picture) -> float:
    return min(1, math.sqrt(MOST_PIXELS / math.prod(picture.shape)))


def _tile_zooms(picture: Picture, thorough: bool) -> list[float]:
    """The scales of the original at which tiles show more than the first look did, finest first."""
    sharpest = _sharpest_zoom(picture)
    affordable = math.sqrt(TILED_PIXELS / math.prod(picture.shape))
    if thorough:
        zoom = max(sharpest, min(affordable, MOST_ENLARGED))
    else:
        zoom = min(sharpest, max(affordable, sharpest / 2))
    zooms = []
    while zoom >= WORTHWHILE_ZOOM * min(1, TILE_SIDE / max(picture.shape)):
        zooms.append(zoom)
        zoom /= SCALE_STEP
    return zooms


def _tile_turns(picture: Picture) -> tuple[complex, ...]:
    """Tiles are slow, so they are turned only if the camera did not say which way is up."""
    return (1,) if picture.orientation else (1, *TURNS)


def _faces_in_tiles(detector: Detector, grey: Grey, step: complex) -> Iterator[Detection]:
    """Search tiles whose pixels are `step` apart. A face on one's edge is whole in the next."""
    (height, rows), (width, columns) = (
        _tiling(side / abs(step)) for side in _turned(grey.shape, step)
    )
    whole = Placement(middle(grey.shape), step)
    for offset in (columns + 1j * rows[:, None]).ravel():
        yield from _faces_in_cut(detector, grey, whole.moved(offset), (height, width), inside=True)


def _tiling(length: float) -> tuple[int, np.ndarray]:
    """The side of the fewest tiles that cover a length, and their offsets from its middle."""
    n_tiles = max(1, math.ceil((length - TILE_OVERLAP) / (TILE_SIDE - TILE_OVERLAP)))
    stride = (length - TILE_OVERLAP) / n_tiles
    return math.ceil(stride + TILE_OVERLAP), (np.arange(n_tiles) - (n_tiles - 1) / 2) * stride


def _faces_in_cut(
    detector: Detector,
    grey: Grey,
    placement: Placement,
    shape: tuple[int, int],
    *,
    inside: bool = False,
) -> list[Detection]:
    return [
        _carried(face, placement, shape)
        for face in detector.detect(cut_out(grey, [placement], shape)[0])
        if _is_credible(face, detector) and (not inside or _lies_inside(face, shape))
    ]


def _is_convincing(face: Detection, detector: Detector) -> bool:
    """A face that is upside down may pass one of these tests, but hardly ever both."""
    return face.confirmed and face.score >= detector.convincing_score


def _is_credible(face: Detection, detector: Detector) -> bool:
    """Every further look is a further chance of a false find, so more is asked of its faces."""
    return face.confirmed or face.score >= detector.convincing_score


def _lies_inside(face: Detection, shape: tuple[int, int]) -> bool:
    x, y, width, height = face.box
    return min(x, y) > 0 and x + width < shape[1] and y + height < shape[0]


def _carried(face: Detection, placement: Placement, shape: tuple[int, ...]) -> Detection:
    """A face that was found in a cut of this shape, in the picture that it was cut from."""
    x, y, width, height = face.box
    in_cut = np.array([complex(x, y), complex(x + width, y + height)]) - HALF_PIXEL
    corners = as_pairs(placement.in_picture(in_cut - middle(shape)) + HALF_PIXEL)
    box = (*corners.min(axis=0), *np.ptp(corners, axis=0))
    landmarks = as_pairs(placement.in_picture(face.points - middle(shape)))
    return replace(face, box=box, landmarks=landmarks)


def _turned(shape: tuple[int, ...], turn: complex) -> tuple[int, int]:
    return (shape[1], shape[0]) if turn.imag else (shape[0], shape[1])

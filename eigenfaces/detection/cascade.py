"""A face detector that needs no download.

The LBP cascade proposes windows, five landmarks are fitted to each, and the cascade then looks
again at the face, now upright and centred. A false find seldom does well at all three.
"""

from __future__ import annotations

import cmath
import math

import numpy as np

from eigenfaces.detection import windows
from eigenfaces.detection.landmarks import fit_landmarks
from eigenfaces.detection.results import Detection, as_pairs, check_grey, distinct_faces
from eigenfaces.detection.warping import Grey, Placement, Points, cut_out, middle

MIN_SCORE, CONFIRMED_SCORE = 0.5, 0.95
SMALLEST_WINDOW = 12  # pixels

# Where the landmarks lie in a window of side 1, from its centre.
WINDOW_POINTS = np.array([-0.18 - 0.095j, 0.18 - 0.095j, 0.11j, -0.155 + 0.268j, 0.155 + 0.268j])
YUNET_OFFSET = 0.009 + 0.015j  # YuNet puts them this much further right and down, on average
BOX_WIDTH, BOX_HEIGHT = 0.79, 1.05  # forehead to chin, as YuNet boxes a face
CONFIRMING_ZOOMS = (0.85, 0.92, 1.0, 1.08, 1.17)

TILTS = (-25, -10, 10, 25)  # degrees
TILTED = (96, 96)


class Cascade:
    """A `Detector` that works offline."""

    name = "cascade"
    convincing_score = 0.997

    def detect(self, grey: Grey) -> list[Detection]:
        """The faces in a uint8 array of shape (height, width), largest first."""
        check_grey(grey)
        # The time taken grows with the number of windows, so a large picture skips tiny faces.
        smallest = max(SMALLEST_WINDOW, min(32, min(grey.shape) / 4), max(grey.shape) / 45)
        upright = [
            (_landmarks_in(each), each.votes) for each in windows.find_windows(grey, smallest)
        ]
        return _faces_among(grey, upright) or _faces_among(grey, _tilted_guesses(grey))


def _faces_among(grey: Grey, guesses: list[tuple[Points, int]]) -> list[Detection]:
    faces = [_examine(grey, guess, votes) for guess, votes in guesses]
    return distinct_faces(face for face in faces if face.score >= MIN_SCORE)


def _examine(grey: Grey, guess: Points, votes: int) -> Detection:
    points, likeness = fit_landmarks(grey, guess)
    window = Placement.matching(WINDOW_POINTS, points)
    width, height = BOX_WIDTH * abs(window.step), BOX_HEIGHT * abs(window.step)
    centre = window.in_picture(0.035j)
    box = (centre.real - width / 2, centre.imag - height / 2, width, height)

    # The weights are a logistic regression's, rounded. The more places a picture has for a
    # face of this size, the likelier a chance find is.
    places = max(1, grey.size / (width * height))
    evidence = 12 * likeness + 6 * _confirmation(grey, window) + min(votes, 5)
    log_odds = evidence - 1.1 * math.log(places) - 8.6
    landmarks = as_pairs(points + YUNET_OFFSET * window.step)
    score = 1 / (1 + math.exp(-log_odds))
    return Detection(box, landmarks, score, confirmed=score >= CONFIRMED_SCORE)


def _tilted_guesses(grey: Grey) -> list[tuple[Points, int]]:
    """Landmarks and votes for large faces that lean too far for the cascade."""
    step = max(max(grey.shape) / max(TILTED), SMALLEST_WINDOW / windows.SIDE)
    tilts = [Placement(middle(grey.shape), cmath.rect(step, math.radians(tilt))) for tilt in TILTS]
    return [
        (tilt.in_picture(_landmarks_in(window) - middle(TILTED)), window.votes)
        for tilt, tilted in zip(tilts, cut_out(grey, tilts, TILTED), strict=True)
        for window in windows.find_windows(tilted, windows.SIDE)
    ]


def _landmarks_in(window: windows.Window) -> Points:
    return window.side * WINDOW_POINTS + window.centre


def _confirmation(grey: Grey, window: Placement) -> float:
    """The share of upright cuts of a face, at several sizes and mirrored, that pass again."""
    sizes = [window.moved(factor=zoom / windows.SIDE) for zoom in CONFIRMING_ZOOMS]
    faces = [cut_out(grey, [size], (windows.SIDE + 3,) * 2)[0] for size in sizes]
    passed = [
        bool(windows.passing_corners(each)) for face in faces for each in (face, face[:, ::-1])
    ]
    return sum(passed) / len(passed)

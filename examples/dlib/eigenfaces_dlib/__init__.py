"""Davis King's public-domain face network, from dlib, as a recipe."""

from importlib.metadata import distribution
from math import inf
from pathlib import Path

import dlib
import numpy as np

from eigenfaces import Embedder, Prior


def _weights(name: str) -> str:
    """Found without importing their package, which needs the retired pkg_resources."""
    package = distribution("face_recognition_models")
    return str(package.locate_file(f"face_recognition_models/models/{name}.dat"))


_landmarks = dlib.shape_predictor(_weights("shape_predictor_5_face_landmarks"))
_network = dlib.face_recognition_model_v1(_weights("dlib_face_recognition_resnet_model_v1"))
# Angles about the mean of a balanced population spare the groups that the network finds alike.
_mean = np.loadtxt(Path(__file__).with_name("mean.txt")).ravel()


def describe(face: np.ndarray) -> np.ndarray:
    """The network's 128 numbers for a grey face, which dlib aligns again by its own landmarks."""
    height, width = face.shape
    colour = np.dstack([face] * 3)
    box = dlib.rectangle(0, height // 5, width - 1, height - 1)  # where its detector puts a face
    return np.array(_network.compute_face_descriptor(colour, _landmarks(colour, box))) - _mean


# `scripts/benchmark.py plug_ins` derives the mean, and fits these to the far tail of strangers'
# cosines. A gallery shows only their middle, so no number of people outweighs the prior.
RECIPE = Embedder(describe, Prior(0.403, 0.0363, inf), Prior(0.363, 0.0380, inf))

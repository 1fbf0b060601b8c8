"""Which arrays a model is saved as. docs/model-format.md describes them.

The faces, their names, the settings and the memory are the truth, and every format keeps them
alike. The rest is a cache, which is used only if it bears the stamp of the recipe as it is today.
"""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from eigenfaces.detection.aligner import Alignment, check_detector, check_shape
from eigenfaces.errors import ModelError
from eigenfaces.faces.keys import KEY
from eigenfaces.faces.matrix import Faces
from eigenfaces.features.extractors import pixel_features
from eigenfaces.io.names import clean_name
from eigenfaces.matching.calibration import Calibration, Impostors
from eigenfaces.matching.gallery import NearestMean
from eigenfaces.matching.results import Doubt, finite_or_none
from eigenfaces.model.container import ModelFile, reading, write_arrays
from eigenfaces.model.edits import edited_faces
from eigenfaces.model.memory import Memory, Rejection
from eigenfaces.model.trained import TrainedModel
from eigenfaces.model.weights_on_disk import WeightsOnDisk, checksums_of
from eigenfaces.recipes import FOR_CROPS, FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings, recipe_named
from eigenfaces.subspace.space import Subspace

# Faces or weights of fewer bytes are read at once: it takes no time, and finds damage early.
_EAGER_BYTES = 8 << 20
_THRESHOLDS = "threshold", "verify_threshold"
_Model = TypeVar("_Model", bound=TrainedModel)


@dataclass(frozen=True)
class StaleModel:
    """The truth in a file whose cache is of no use."""

    settings: Settings
    faces: Faces
    memory: Memory


def write_model(model: TrainedModel, path: str | os.PathLike[str], *, replace: bool) -> None:
    """Save every part of a model."""
    space, gallery, calibration = model.space, model.gallery, asdict(model.calibration)
    description = {
        "settings": asdict(model.settings),
        "framing": asdict(model.alignment),
        "names": model.names,
        "has_faces": model.has_faces,
        "stamp": model.recipe.extractor.stamp_for(model.shape),
        "calibration": calibration | {key: finite_or_none(calibration[key]) for key in _THRESHOLDS},
        "total_variance": space.total_variance,
        "method": space.method,
        "fitted": model.n_fitted,
        "tests_faces": model.tests_faces,
        "omitted": gallery.omitted,
        "doubts": {index: asdict(doubt) for index, doubt in model.doubts.items()},
        "duplicates": model.duplicates,
    }
    arrays = {
        "description": _encode(description),
        "rejections": _encode([each.to_dict() for each in model.rejections]),
        "removed": _encode(model.memory.removed),
        "renames": _encode(model.memory.renames),
        "people": gallery.people,
        "mean": space.mean,
        "components": space.components,
        "eigenvalues": space.eigenvalues,
        "explained": model.explained,
        "weights": gallery.weights,
        "variances": gallery.variances,
        **model.projection.arrays(space),
    }
    if isinstance(gallery, NearestMean) and gallery.weights.nbytes > _EAGER_BYTES:
        weights = np.asfortranarray(gallery.weights, "<f4")
        arrays |= {
            "weights": weights,
            "weight_checksums": checksums_of(weights),
            "means": gallery.means,
        }
    if model.has_faces:
        faces = model.faces
        arrays |= {
            "paths": _encode([Path(each).as_posix() for each in faces.paths]),
            "ids": _encode(faces.ids),
            "keys": _encode(faces.keys),
            "detected": np.array(faces.detected, bool),
            "confirmed": np.array([each in faces.confirmed for each in faces.ids], bool),
            "edited": np.array([each in faces.edited for each in faces.ids], bool),
            "questioned": np.array([each in faces.questioned for each in faces.keys], bool),
            "faces": faces.images,
        }
    write_arrays(Path(path), arrays, replace=replace)


def read_model(
    path: str | os.PathLike[str], kind: type[_Model], wanted: str | None = None
) -> _Model | StaleModel:
    """Read a model, checking that its parts fit together. Many faces are left until needed.

    If another recipe is `wanted`, the file's own is never looked for, and "robust" stands for it.
    """
    with reading(Path(path)) as file:
        described = file.read_json("description")
        alignment = _alignment(**described["framing"])
        usual = FOR_CROPS if alignment.from_crops else FOR_PHOTOS
        follows = described["settings"]["recipe"] == usual  # before format 3, nothing said so
        stored = {"follows_gallery": follows} | described["settings"]
        if unwanted := described["has_faces"] and wanted not in (None, stored["recipe"]):
            stored |= {"recipe": FOR_PHOTOS, "discriminants": None}
        settings = Settings(**stored)
        names = tuple(map(clean_name, described["names"]))
        people = file.read("people", "i", (None,))
        if set(people.tolist()) != set(range(len(names))):
            raise ValueError("its faces do not fit its names")
        recipe = recipe_named(settings.recipe)
        memory = read_memory(file)
        faces: Faces | _FacesOnDisk | None = None
        if described["has_faces"]:
            labels = [names[person] for person in people]
            keys = tuple(map(str, file.read_json("keys"))) if file.version > 3 else ()
            if keys and len(keys) != len(labels):
                raise ValueError("its keys do not fit its faces")
            faces = _FacesOnDisk(Path(path).absolute(), _checksums(file), labels, alignment, keys)
            if unwanted or described.get("stamp") != recipe.extractor.stamp_for(alignment.shape):
                return StaleModel(settings, faces.read_from(file), memory)
            if not keys or len(people) * math.prod(alignment.shape) <= _EAGER_BYTES:
                faces = faces.read_from(file)

        space = Subspace(
            file.read("mean", "f", (math.prod(alignment.shape),)),
            file.read("components", "f", (None, None)),
            file.read("eigenvalues", "f", (None,)),
            described["total_variance"],
            described["method"],
        )
        means = file.read("means", "f", (None, len(names))) if "means" in file.names else None
        weights = _weights(file, Path(path), len(people), means)
        variances = file.read("variances", "f", (len(weights),))
        explained = file.read("explained", "f", (None,)) if file.version > 2 else space.explained
        own = (name for name in file.names if name.startswith(("axes", "feature_")))
        arrays = {name: file.read(name, "f") for name in own}
        arrays |= {"variances": variances, "explained": explained}
        omitted, doubts = tuple(described.get("omitted", ())), described.get("doubts", {})
        if not len(weights) or not {*omitted, *map(int, doubts)} <= set(range(len(people))):
            raise ValueError("its gallery does not fit its faces")
        gallery = recipe.matcher(weights, people, settings.metric, variances, omitted)
        if means is not None and isinstance(gallery, NearestMean):
            gallery.take_means(means)
        return kind(
            settings=settings,
            alignment=alignment,
            names=names,
            space=space,
            projection=recipe.restore(arrays, space, settings),
            gallery=gallery,
            calibration=_calibration(described["calibration"]),
            n_fitted=int(described["fitted"]),
            stored_faces=faces,
            tests_faces=bool(described.get("tests_faces")),
            doubts={int(index): Doubt(**doubt) for index, doubt in doubts.items()},
            duplicates=tuple((one, other) for one, other in described.get("duplicates", ())),
            memory=memory,
        )


def _weights(file: ModelFile, path: Path, n_faces: int, means: np.ndarray | None) -> np.ndarray:
    """Beside the people's means, they stay on disk."""
    if means is None or not (place := file.place_of("weights")):
        return file.read("weights", "f", (None, n_faces))
    checksums = file.read("weight_checksums", "u", (n_faces,))
    return cast(np.ndarray, WeightsOnDisk(path, *place, len(means), checksums))


def read_memory(file: ModelFile) -> Memory:
    """The rejections, removals and renames in a file of any format."""
    if file.version < 4:
        return Memory()
    rejections = tuple(
        Rejection(x["key"], x["name"] and clean_name(x["name"]), x["path"] and Path(x["path"]))
        for x in file.read_json("rejections")
    )
    _checked([each.key for each in rejections])
    pairs = file.read_json("renames") if "renames" in file.names else ()
    renames = tuple((clean_name(was), clean_name(now)) for was, now in pairs)
    return Memory(rejections, tuple(map(str, file.read_json("removed"))), renames)


def _checked(keys: Sequence[str]) -> tuple[str, ...]:
    if not all(map(KEY.fullmatch, keys)):
        raise ValueError("a face's key is malformed")
    return tuple(keys)


@dataclass(frozen=True)
class _FacesOnDisk:
    """Fetches a model's faces."""

    path: Path
    checksums: tuple[int, int]
    labels: list[str]
    alignment: Alignment
    keys: tuple[str, ...]

    def __call__(self) -> Faces:
        with reading(self.path) as file:
            if _checksums(file) != self.checksums:
                raise ModelError(f"{self.path} has changed since it was loaded; load it again")
            return self.read_from(file)

    def read_from(self, file: ModelFile) -> Faces:
        count = len(self.labels)
        detected, confirmed, questioned = (
            file.read(name, "b", (count,)) if file.version >= since else np.zeros(count, bool)
            for name, since in (("detected", 3), ("confirmed", 3), ("questioned", 4))
        )
        faces = Faces(
            pixel_features(file.read("faces", "u", (count, *self.alignment.shape))),
            self.labels,
            [Path(each) for each in file.read_json("paths")],
            self.alignment,
            detected=tuple(detected.tolist()),
            ids=tuple(map(str, file.read_json("ids"))) if file.version > 1 else (),
            keys=_checked(self.keys),
        ).with_ids()
        return replace(
            faces,
            confirmed=frozenset(compress(faces.ids, confirmed)),
            edited=frozenset(compress(faces.ids, edited_faces(file))),
            questioned=frozenset(compress(faces.keys, questioned)),
        )


def _checksums(file: ModelFile) -> tuple[int, int]:
    return file.checksum("faces"), file.checksum("paths")


def _alignment(detector: str, shape: list[int], crop_shape: list[int] | None) -> Alignment:
    check_detector(detector)
    height, width = shape
    crops = (int(crop_shape[0]), int(crop_shape[1])) if crop_shape else None
    return Alignment(detector, check_shape((height, width)), crops)


def _calibration(stored: dict[str, Any]) -> Calibration:
    fields: dict[str, Any] = {
        key: math.inf if stored[key] is None else float(stored[key]) for key in _THRESHOLDS
    }
    if stored.get("impostors"):  # an imported model, of any format, has only the thresholds
        fitted = {key: Impostors(**stored[key]) for key in ("impostors", "pair_impostors")}
        fields = stored | fields | fitted
    return Calibration(**fields)


def _encode(value: object) -> np.ndarray:
    text = json.dumps(value, allow_nan=False, default=lambda number: number.item())
    return np.frombuffer(text.encode("ascii"), np.uint8)

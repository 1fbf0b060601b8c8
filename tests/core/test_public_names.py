"""The library's names and parameters are kept for ever. Add to these lists; never take away."""

import inspect
from dataclasses import fields

import pytest

import eigenfaces

NAMES = """Candidate DetectorError EigenfacesError Evaluation Explanation Faces ImageError
InputError Match ModelError NoFaceError Notice Recognizer Subspace Verification enroll_into evaluate
export_opencv fit_pca import_opencv load load_faces train update"""

CALLS = {
    "load": "path *",
    "train": "source * recipe variance n_components metric far shape detector progress",
    "load_faces": "source * shape detector progress",
    "fit_pca": "matrix * variance n_components",
    "update": "path change *",
    "enroll_into": "path name photos * refit detector labels create progress",
    "Faces.from_images": "images labels *",
    "Faces.select": "self which *",
    "Faces.hold_out": "self count *",
    "Recognizer.recognize": "self photo * top threshold detector label",
    "Recognizer.identify": "self matrix * top threshold",
    "Recognizer.verify": "self first second * threshold detector",
    "Recognizer.explain": "self match *",
    "Recognizer.enroll": "self name photos * refit detector progress",
    "Recognizer.remove": "self name * progress",
    "Recognizer.save": "self path *",
    "Recognizer.info": "self *",
}

ATTRIBUTES = {
    "Candidate": "name distance index",
    "Explanation": "match reconstruction residual neighbours distance_from_space",
    "Faces": "matrix labels paths shape images names skipped",
    "Match": "status name distance threshold box candidates face to_dict",
    "Recognizer": "names labels shape threshold space faces settings calibration has_faces",
    "Subspace": "mean components eigenvalues project reconstruct distance_from_space",
    "Verification": "same distance threshold to_dict",
}


def test_the_package_offers_exactly_these_names():
    assert eigenfaces.__all__ == NAMES.split()
    assert [getattr(eigenfaces, name).__name__ for name in NAMES.split()] == NAMES.split()
    assert not hasattr(eigenfaces, "trains")


@pytest.mark.parametrize("name", CALLS)
def test_a_call_keeps_its_parameters(name):
    call = eigenfaces
    for part in name.split("."):
        call = getattr(call, part)
    parameters = inspect.signature(call).parameters.values()
    positional, keywords = (part.split() for part in CALLS[name].split("*"))
    assert [each.name for each in parameters if each.kind != each.KEYWORD_ONLY] == positional
    assert {each.name for each in parameters if each.kind == each.KEYWORD_ONLY} == set(keywords)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_a_class_keeps_its_attributes(name):
    kind = getattr(eigenfaces, name)
    assert set(ATTRIBUTES[name].split()) <= {*dir(kind), *(field.name for field in fields(kind))}


def test_one_base_catches_every_error():
    errors = [getattr(eigenfaces, name) for name in NAMES.split() if name.endswith("Error")]
    assert all(issubclass(error, eigenfaces.EigenfacesError) for error in errors)

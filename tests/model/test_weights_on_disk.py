"""A large gallery answers from its people's means, and reads only its candidates' weights."""

import os
import pickle

import numpy as np
import pytest

import eigenfaces

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows reads all the weights")


@pytest.fixture(scope="module")
def model(dozen):
    return eigenfaces.train(dozen, recipe="robust")


@pytest.fixture
def large(model, tmp_path, monkeypatch):
    monkeypatch.setattr("eigenfaces.model.file._EAGER_BYTES", 0)
    model.save(tmp_path / "m.npz")
    return tmp_path / "m.npz"


def test_it_answers_and_explains_the_same(model, large, pick):
    loaded, probes = eigenfaces.load(large), pick(range(1, 21), [9])
    found, expected = loaded.identify(probes), model.identify(probes)
    assert found == expected
    assert np.array_equal(*(x.explain(found[0]).neighbours for x in (loaded, model)))
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert np.array_equal(2 * copy.gallery.weights, 2 * model.gallery.weights)


def test_it_can_be_changed_while_another_holds_it(model, large, pick):
    held, probes = eigenfaces.load(large), pick(range(1, 21), [9])
    new = pick([1, 20], [5])
    for change in (lambda x: x.with_faces(new, refit=False), lambda x: x.remove("s2")):
        eigenfaces.load(large).save(large)
        eigenfaces.update(large, change)
        assert held.identify(probes) == model.identify(probes)
    expected = model.with_faces(new, refit=False).remove("s2")
    assert eigenfaces.load(large).identify(probes) == expected.identify(probes)


def test_only_the_candidates_are_read_and_those_are_checked(model, large, pick):
    weights = model.gallery.weights[:, 0].tobytes()
    large.write_bytes(large.read_bytes().replace(weights, weights[::-1]))
    loaded = eigenfaces.load(large)
    assert loaded.identify(pick([2], [9]), top=1)[0].name == "s2"
    with pytest.raises(eigenfaces.ModelError, match="damaged"):
        loaded.identify(pick([1], [9]), top=1)

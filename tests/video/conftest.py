"""A model of twenty people, a clip of two of them, and a stand-in camera."""

import pytest
from video.films import NAMES, film, shot
from video.servers import plug_in_camera

import eigenfaces


@pytest.fixture(scope="session")
def model(pick):
    faces = pick(range(1, 21), range(1, 6))
    labels = [NAMES.get(int(label[1:]), label) for label in faces.labels]
    return eigenfaces.train(eigenfaces.Faces.from_images(faces.images, labels), recipe="robust")


@pytest.fixture(scope="session")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.npz"
    model.save(path)
    return path


@pytest.fixture
def clip(tmp_path):
    return film(tmp_path / "clip.avi", shot(6, 1) + shot(6, 2, x=32))


@pytest.fixture(autouse=True)
def camera(monkeypatch):
    return plug_in_camera(monkeypatch)

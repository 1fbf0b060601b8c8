"""Small galleries and models that the tests of the core share."""

import pytest

import eigenfaces


@pytest.fixture(scope="session")
def pick(orl):
    """Choose ORL faces by the numbers of their people and photos."""
    return lambda people, photos: orl.select(
        [10 * (person - 1) + photo - 1 for person in people for photo in photos]
    )


@pytest.fixture(scope="session")
def dozen(pick):
    """Photos 1 to 4 of people 1 to 12: enough to need no background."""
    return pick(range(1, 13), range(1, 5))


@pytest.fixture(scope="session")
def small_model(dozen):
    return eigenfaces.train(dozen)


@pytest.fixture(scope="session", params=["classic", "fisher", "robust"])
def each_small_model(request, dozen):
    return eigenfaces.train(dozen, recipe=request.param)


@pytest.fixture
def saved(small_model, tmp_path):
    small_model.save(tmp_path / "m.npz")
    return tmp_path / "m.npz"

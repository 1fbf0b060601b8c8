"""Which groups are kept, among made-up faces whose cosines are known."""

import tracemalloc

import numpy as np
import pytest

from eigenfaces.archive.clustering import find_groups, halves


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def faces(sizes, within=(0.6, 0.2), between=(0, 0), seed=0, n_texture=300):
    """Weights and people, with these mean cosines in the identity part and in the texture."""
    random, people, parts = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes), []
    for length, own, shared in zip((80, n_texture), within, between, strict=True):
        room, person, noise = (
            unit(random.normal(size=(n, length))) for n in (1, len(sizes), len(people))
        )
        mixed = shared**0.5 * room + (own - shared) ** 0.5 * person[people]
        parts.append(unit(mixed + (1 - own) ** 0.5 * noise))
    return unit(np.hstack([0.85 * parts[0], parts[1]])), people


def found(weights, people, photos=None, **options):
    """Who is in each group, and how many faces."""
    photos = range(len(people)) if photos is None else photos
    groups = find_groups(weights, photos, **options)
    return sorted((sorted(set(people[each].tolist())), len(each)) for each in groups)


@pytest.mark.parametrize("sizes", [[15], [15, 12, 8], [15, 12, 8, *[1] * 600]])
def test_each_person_is_one_group_alone_or_among_strangers(sizes):
    assert found(*faces(sizes)) == [([at], size) for at, size in enumerate(sizes) if size > 1]


def test_a_crowd_who_all_look_alike_makes_no_groups():
    weights, people = faces([1] * 300, between=(0.3, 0.05))
    assert found(weights, people) == []


@pytest.mark.parametrize("n_photos", [4, 20])
def test_lookalikes_in_one_room_stay_apart(n_photos):
    room = faces([n_photos] * 10, within=(0.76, 0.5), between=(0.47, 0.2))
    assert found(*room) == [([at], n_photos) for at in range(10)]


@pytest.mark.parametrize("seed", range(10))
def test_two_photos_of_a_lookalike_do_not_join_a_tight_group(seed):
    sitting = faces([6, 2], within=(0.9, 0.75), between=(0.42, 0.18), seed=seed)
    assert found(*sitting) == [([0], 6)]


@pytest.mark.parametrize("seed", range(5))
def test_lookalikes_with_a_photo_or_two_join_nobody(seed):
    room = faces([12, 10, 8, 6, 2, 2, 1, 1], within=(0.76, 0.5), between=(0.47, 0.2), seed=seed)
    assert found(*room) == [([0], 12), ([1], 10), ([2], 8), ([3], 6)]


def test_a_relative_with_few_photos_is_not_lost_beside_one_with_many():
    assert found(*faces([400, 12], between=(0.3, 0.07))) == [([0], 400), ([1], 12)]


@pytest.mark.parametrize("blur", [0, 0.008])
def test_copies_and_bursts_count_once_and_stay_with_their_original(blur):
    weights, people = faces([6, 2, 1, 1])
    thrice = np.tile(weights, (3, 1))
    thrice = unit(thrice + blur * np.random.default_rng(1).normal(size=thrice.shape))
    assert found(thrice, np.tile(people, 3)) == [([0], 18)]


def test_two_faces_of_a_photo_are_never_in_one_group():
    weights, _ = faces([10])
    photos = np.array([0, 0, *range(1, 9)])
    (group,) = find_groups(weights, photos)
    assert sorted(photos[group]) == list(range(9))


@pytest.mark.parametrize(("min_size", "sizes"), [(1, [5, 3, 2, 1]), (2, [5, 3, 2]), (4, [5])])
def test_smaller_groups_are_left_out_and_the_largest_is_first(min_size, sizes):
    weights, _ = faces([1, 2, 5, 3], within=(0.8, 0.5))
    assert list(map(len, find_groups(weights, range(11), min_size))) == sizes


def test_the_most_typical_face_is_first():
    weights, _ = faces([12])
    (group,) = find_groups(weights, range(12))
    to_the_others = np.sum(weights * unit(weights.sum(axis=0) - weights), axis=1)
    assert list(group) == list(np.argsort(-to_the_others))


@pytest.mark.parametrize("n_faces", [0, 1])
def test_too_few_faces_give_no_group(n_faces):
    assert find_groups(faces([1])[0][:n_faces], range(n_faces)) == []


def test_memory_grows_with_the_faces_and_not_with_their_pairs(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    peaks = []
    for n_faces in 500, 2000:
        weights, _ = faces([1] * n_faces, n_texture=20)
        tracemalloc.start()
        find_groups(weights, range(n_faces))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


@pytest.mark.parametrize("sizes", [[10, 10], [20, 6]])
def test_a_group_of_two_people_is_halved_between_them(sizes):
    weights, people = faces(sizes, within=(0.76, 0.5), between=(0.6, 0.3))
    assert sorted(people[each].tolist() for each in halves(weights)) == [
        [0] * sizes[0],
        [1] * sizes[1],
    ]


@pytest.mark.parametrize(("n_faces", "sizes"), [(1, [1]), (2, [1, 1]), (4, [2, 2])])
def test_even_copies_can_be_halved(n_faces, sizes):
    assert list(map(len, halves(np.tile(faces([1])[0], (n_faces, 1))))) == sizes

"""MATLAB's cells, structs and objects, and arrays that have an axis of people."""

import struct

import h5py
import numpy as np
import pytest
import scipy.sparse
from helpers import orl_face
from PIL import Image
from scipy.io import savemat

from eigenfaces.errors import InputError
from eigenfaces.io.pixel_data import read_pixel_data

LETTERS = list("abcdef")
GRID = np.array(  # people, photos, height, width
    [
        [Image.fromarray(orl_face(person, photo)).resize((24, 24)) for photo in range(1, 11)]
        for person in range(1, 7)
    ]
)
FACES, IDS = GRID.reshape(60, 24, 24), np.repeat(np.arange(1, 7), 10)
FEA = FACES.reshape(60, -1, order="F")
WHOSE = {face.tobytes(): person for face, person in zip(FACES, IDS - 1, strict=True)}
STACKS = [np.dstack(GRID[person, : 5 + person]) for person in range(6)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cells(items, *shape):
    return np.fromiter(items, object).reshape(shape or (1, -1))


def save_73(path, variables):
    """As MATLAB writes v7.3: axes reversed, text as uint16, and cells as references."""

    def put(group, name, value):
        if isinstance(value, dict):
            node = group.create_group(name)
            for field, part in value.items():
                put(node, field, part)
        elif scipy.sparse.issparse(value):
            node = put(group, name, {})
            node.update(data=value.data, ir=value.indices, jc=value.indptr)
            node.attrs["MATLAB_sparse"] = value.shape[0]
        elif isinstance(value, str):
            node = put(group, name, np.uint16([ord(letter) for letter in value]))
            node.attrs["MATLAB_class"] = np.bytes_("char")
        elif (value := np.atleast_2d(value)).dtype == object:
            node = group.create_dataset(name, value.T.shape, h5py.ref_dtype)
            for at, cell in np.ndenumerate(value.T):
                node[at] = put(refs, f"{node.name.replace('/', '')}{at}", cell).ref
        elif value.dtype == bool:
            node = put(group, name, value.astype(np.uint8))
            node.attrs["MATLAB_class"] = np.bytes_("logical")
        else:
            node = group.create_dataset(name, data=value.T)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        refs = file.create_group("#refs#")
        for name, value in variables.items():
            put(file, name, value)
    with open(path, "rb+") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


each_version = pytest.mark.parametrize("save", [savemat, save_73], ids=["v7", "v7.3"])


def assert_named(source, n_faces=60, names="123456", **options):
    """Each face, known by its pixels, has its own person's name."""
    images, found = read_pixel_data(source, **options)
    assert len({image.tobytes() for image in images}) == len(images) == n_faces
    assert found == [names[WHOSE[image.tobytes()]] for image in images]


GOOD = {"fea": FEA, "gnd": IDS}
NUMBERED = {
    "cell grid": {"faces": cells(FACES, 6, 10), "gnd": IDS.reshape(6, 10).ravel("F")},
    "sparse": GOOD | {"fea": scipy.sparse.csc_matrix(FEA.astype(float))},
    "beside a mask": {"fea": FEA, "L": IDS, "isTrain": IDS % 2 == 0},
    "beside file names": GOOD | {"names": cells(f"{at}.pgm" for at in range(60))},
    "cell of structs": {"a": cells({"img": f, "id": i} for f, i in zip(FACES, IDS, strict=True))},
    "stacks, unnamed": {"a": cells(map(np.dstack, GRID))},
    "stacks, a label a face": {"a": cells(map(np.dstack, GRID)), "gnd": IDS},
}
LETTERED = {
    "stacks": (cells(STACKS), 45),
    "a stack of one": (cells([FACES[0], *STACKS[1:]]), 41),
    "flattened stacks": (cells(stack.reshape(576, -1, order="F") for stack in STACKS), 45),
    "cells of cells": (cells(cells(np.moveaxis(stack, 2, 0)) for stack in STACKS), 45),
    "cell grid": (cells(FACES, 6, 10), 60),
    "people last": (GRID.transpose(2, 3, 1, 0), 60),
    "people first": (GRID, 60),
    "flattened": (GRID.T.reshape(576, 10, 6), 60),
}


@each_version
@pytest.mark.parametrize("form", NUMBERED)
def test_each_face_keeps_its_label(save, form):
    save("f.mat", NUMBERED[form])
    assert_named("f.mat")


@each_version
@pytest.mark.parametrize("form", LETTERED)
def test_a_name_for_each_person_is_enough(save, form):
    faces, n_faces = LETTERED[form]
    save("f.mat", {"facedat": faces, "dirnames": cells(LETTERS)})
    assert_named("f.mat", n_faces, LETTERS)


def test_a_struct_array_is_read_by_its_fields():
    fields = [("img", "O"), ("name", "O")]
    savemat("f.mat", {"faces": np.array(list(zip(FACES, IDS, strict=True)), fields)})
    assert_named("f.mat")
    savemat("f.mat", {"people": np.array(list(zip(STACKS, LETTERS, strict=True)), fields)})
    assert_named("f.mat", 45, LETTERS)


def test_in_numpy_the_last_axis_runs_fastest():
    np.save("f.npy", GRID)
    assert_named("f.npy", labels=IDS)
    assert_named("f.npy", names=LETTERS, labels=LETTERS)


def test_an_axis_of_people_is_not_guessed():
    np.save("f.npy", GRID[:, :6])
    for labels in (None, LETTERS):
        with pytest.raises(InputError, match="36 faces need a label each"):
            read_pixel_data("f.npy", labels=labels)


def add_string(path, name):
    """A MATLAB "string" is an opaque object, which `savemat` cannot write."""

    def element(kind, body):
        return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)

    def flags(kind):
        return element(6, struct.pack("<II", kind, 0))

    handle = flags(13) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"")
    handle += element(6, bytes(4))
    names = b"".join(element(1, text) for text in (name, b"MCOS", b"string"))
    with open(path, "ab") as file:
        file.write(element(14, flags(17) + names + element(14, handle)))


def test_no_list_stands_in_unasked_for_an_object_that_may_hold_the_labels():
    savemat("f.mat", {"fea": FEA, "L": IDS})
    add_string("f.mat", b"names")
    with pytest.raises(InputError, match=r"names is a MATLAB object.*cellstr") as refusal:
        read_pixel_data("f.mat")
    assert refusal.value.command == "--labels L"
    assert_named("f.mat", labels="L")


@each_version
def test_what_cannot_be_read_does_not_stop_the_rest(save):
    odd = {"W": scipy.sparse.eye(5000).tocsc(), "info": cells([{"a": 1}, np.arange(3)])}
    save("f.mat", {"s": GOOD | odd})
    assert_named("f.mat", labels="s.gnd")


@each_version
@pytest.mark.parametrize("values", [IDS > 3, np.arange(60)], ids=["mask", "row numbers"])
def test_a_list_that_groups_no_people_is_taken_only_if_it_is_named(save, values):
    save("f.mat", {"fea": FEA, "y": values})
    with pytest.raises(InputError, match="60 faces need a label each") as refusal:
        read_pixel_data("f.mat")
    assert refusal.value.command == "--labels y"
    assert len(read_pixel_data("f.mat", labels="y")[1]) == 60


def test_of_several_matrices_or_lists_the_user_chooses():
    savemat("f.mat", GOOD | {"D": np.eye(60), "pose": np.arange(60) % 10})
    with pytest.raises(InputError, match=r"several matrices.*as in f\.mat:fea"):
        read_pixel_data("f.mat")
    with pytest.raises(InputError, match="could be gnd or pose"):
        read_pixel_data("f.mat:fea")
    assert_named("f.mat:fea", labels="gnd")


def test_a_grid_of_labels_fits_a_grid_of_cells():
    savemat("f.mat", {"faces": cells(FACES, 6, 10), "gnd": IDS.reshape(6, 10)})
    assert_named("f.mat:faces")


def test_the_labels_tell_three_photos_from_three_colours():
    savemat("f.mat", {"faces": GRID[:, :3].transpose(2, 3, 1, 0)})
    with pytest.raises(InputError, match="one photo in colour, or three in grey"):
        read_pixel_data("f.mat", labels=LETTERS)
    assert_named("f.mat", 18, LETTERS, labels=np.repeat(LETTERS, 3))
    assert read_pixel_data("f.mat", labels=list("aabbcc"))[0].shape == (6, 24, 24, 3)


def test_pictures_of_unlike_sizes_are_refused():
    savemat("f.mat", {"faces": cells(face[:, : 24 - at % 2] for at, face in enumerate(FACES))})
    with pytest.raises(InputError, match="differ in size"):
        read_pixel_data("f.mat", labels=IDS)


def test_octaves_text_form_is_named(tmp_path):
    (tmp_path / "f.mat").write_text("# Created by Octave 8.4.0\n# name: fea\n# type: matrix\n")
    with pytest.raises(InputError, match=r"Octave.*-v7"):
        read_pixel_data("f.mat")

"""Saving and loading: nothing is lost, and a bad file is refused."""

import errno
import gc
import io
import json
import os
import pickle
import subprocess
import sys
import time
import tracemalloc
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, orl_face, orl_path
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenfaces
from eigenfaces import Faces, ModelError
from eigenfaces.model import container as model_file

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")

AWKWARD = ["007", "7", "unknown", "None", "=1+1", "<b>", "$x$", 'a, "b"', " a ", "a\nb", "李", "🙂"]
NAMES = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=8
).filter(lambda name: name.strip() and unicodedata.is_normalized("NFC", name))


@pytest.fixture(scope="module")
def thumbnails(pick):
    faces = pick(range(1, 13), [1, 2])
    return Faces.from_images(faces.images[:, 4::8, 2::8], faces.labels)


@pytest.fixture
def tiny(thumbnails, tmp_path):
    """A file small enough that random damage often hits its structure."""
    eigenfaces.train(thumbnails, recipe="fisher").save(tmp_path / "tiny.npz")
    return tmp_path / "tiny.npz"


def answers(model, faces):
    return model.info(), model.identify(faces.matrix), model.faces.paths, model.faces.fingerprints()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def rewrite(path, compression=zipfile.ZIP_STORED, **changed):
    """Swap some of a model's members for these bytes, or drop them, with sound checksums."""
    with zipfile.ZipFile(path) as archive:
        members = {name[:-4]: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (members | changed).items():
            if content is not None:
                archive.writestr(f"{name}.npy", content)


def files_beside(path):
    return sorted(name for name in os.listdir(path.parent) if not name.endswith(".lock"))


class Trap:
    """Makes a folder if it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_loaded_model_gives_exactly_the_same_answers(each_small_model, pick, tmp_path):
    each_small_model.save(tmp_path / "new" / "folder" / "m.npz")
    loaded, probes = eigenfaces.load(tmp_path / "new/folder/m.npz"), pick(range(1, 21), [9])
    assert answers(loaded, probes) == answers(each_small_model, probes)
    assert loaded.matches_eigenfaces == (loaded.settings.recipe == "classic")


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    names=st.lists(NAMES, min_size=12, max_size=12, unique=True),
    recipe=st.sampled_from(["classic", "fisher"]),
    metric=st.sampled_from(["cosine", "euclidean", "mahalanobis"]),
    count=st.none() | st.integers(1, 30).map(np.int64),
)
def test_any_names_and_settings_survive(thumbnails, tmp_path_factory, names, recipe, metric, count):
    path = tmp_path_factory.mktemp("round-trip") / "m.npz"
    faces = replace(thumbnails, labels=np.repeat(np.array(names, object), 2).tolist())
    model = eigenfaces.train(faces, recipe=recipe, metric=metric, n_components=count)
    model.save(path)
    loaded = eigenfaces.load(path)
    assert (loaded.labels, loaded.settings) == (faces.labels, model.settings)
    assert answers(loaded, faces) == answers(model, faces)


def test_awkward_names_are_kept_exactly(thumbnails, tmp_path):
    labels = [name for name in AWKWARD for _ in range(2)]
    eigenfaces.train(replace(thumbnails, labels=labels)).save(tmp_path / "m.npz")
    matches = eigenfaces.load(tmp_path / "m.npz").identify(thumbnails.matrix)
    assert [match.name for match in matches] == labels


def test_numpy_reads_the_file_without_pickle(saved, dozen):
    with np.load(saved, allow_pickle=False) as file:
        arrays = dict(file)
    assert arrays["eigenfaces_format"] == 4
    assert json.loads(arrays["description"].tobytes())["names"] == dozen.names
    np.testing.assert_array_equal(arrays["faces"], dozen.images)


def test_a_model_that_was_compressed_since_still_opens(tiny, thumbnails):
    expected = answers(eigenfaces.load(tiny), thumbnails)
    rewrite(tiny, zipfile.ZIP_DEFLATED)
    assert answers(eigenfaces.load(tiny), thumbnails) == expected


def test_many_faces_are_read_only_when_needed_and_never_from_another_model(saved):
    eigenfaces.update(saved, lambda model: model.refit(shape=(476, 391)))  # 9 MB of them
    first, second = eigenfaces.load(saved), eigenfaces.load(saved)
    first.remove("s2").save(saved)
    assert second.recognize(orl_face(2, 1))[0].name == "s2"
    with pytest.raises(ModelError, match="has changed since it was loaded"):
        second.enroll("Ada", orl_face(30, 1))


def test_a_missing_model_names_the_command_that_makes_one(tmp_path):
    with pytest.raises(ModelError, match="train one first") as raised:
        eigenfaces.load(tmp_path / "m.npz")
    assert "eigenfaces train --faces" in raised.value.command


def test_a_model_cut_off_anywhere_is_refused(tiny):
    content = tiny.read_bytes()
    for length in [*range(0, len(content), 997), *range(len(content) - 30, len(content))]:
        tiny.write_bytes(content[:length])
        with pytest.raises(ModelError, match=r"tiny.npz is (damaged|not an eigenfaces model)"):
            eigenfaces.load(tiny)


def test_a_flipped_bit_in_any_array_is_refused(tiny):
    content = tiny.read_bytes()
    with zipfile.ZipFile(tiny) as archive:
        members = [archive.read(name) for name in archive.namelist()]
    for member in members:
        damaged = bytearray(content)
        damaged[content.index(member) + len(member) - 2] ^= 1
        tiny.write_bytes(damaged)
        with pytest.raises(ModelError, match=r"tiny.npz is damaged"):
            eigenfaces.load(tiny)


def test_mutations_are_refused_or_change_no_answer(tiny, thumbnails):
    content, expected = tiny.read_bytes(), answers(eigenfaces.load(tiny), thumbnails)
    with zipfile.ZipFile(tiny) as archive:
        headers = [entry.header_offset + n for entry in archive.infolist() for n in range(80)]
        structure = [*headers, *range(archive.start_dir, len(content))]
    random, opened = np.random.default_rng(0), 0
    for trial in range(300):
        damaged = bytearray(content)
        start = random.choice(structure) if trial % 4 else random.integers(len(content))
        removed, added = [(1, 1), (4, 4), (1, 1), (3, 0), (0, 3)][trial % 5]
        damaged[start : start + removed] = random.bytes(added)
        tiny.write_bytes(damaged)
        with suppress(ModelError):
            assert answers(eigenfaces.load(tiny), thumbnails) == expected, (trial, start)
            opened += 1
    assert 0 < opened < 150  # only such things as dates are unchecked


@pytest.mark.parametrize(
    "changed",
    [
        {"weights": None},
        {"weights": npy(np.ones((11, 23)))},
        {"weights": npy(np.full((11, 24), np.nan))},
        {"people": npy(np.arange(24))},
        {"people": npy(np.arange(24) % 13 - 1)},
        {"faces": npy(np.ones((24, 14, 12), np.uint16))},
        {"description": npy(np.frombuffer(b"[]", np.uint8))},
        {"eigenfaces_format": npy(0)},
    ],
    ids=lambda changed: next(iter(changed)),
)
def test_parts_that_do_not_fit_together_are_refused(tiny, changed):
    rewrite(tiny, **changed)
    with pytest.raises(ModelError, match="is damaged"):
        eigenfaces.load(tiny)


def test_a_model_with_another_stamp_is_refitted_from_its_faces(saved, small_model, dozen):
    with np.load(saved) as file:
        described = json.loads(file["description"].tobytes()) | {"stamp": "pixels 0"}
    text = np.frombuffer(json.dumps(described).encode(), np.uint8)
    rewrite(saved, description=npy(text), weights=None, components=None)
    with pytest.warns(eigenfaces.Notice, match="was refitted from its faces"):
        assert answers(eigenfaces.load(saved), dozen) == answers(small_model, dozen)


def test_a_newer_format_asks_for_an_upgrade(tiny):
    rewrite(tiny, eigenfaces_format=npy(5), weights=None)
    with pytest.raises(ModelError, match=r"format 5.*upgrade"):
        eigenfaces.load(tiny)


def test_nothing_is_ever_unpickled(tiny, tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(trap))
    rewrite(tiny, description=npy(np.array([trap])))
    for path in (tiny, tmp_path / "pickle.npz"):
        with pytest.raises(ModelError):
            eigenfaces.load(path)
    assert not trap.path.exists()


@pytest.mark.parametrize("length", [1 << 50, 3])
def test_an_array_that_is_not_as_long_as_its_header_says_is_refused(tiny, length):
    file, header = io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(file, header)
    rewrite(tiny, explained=file.getvalue() + np.ones(4).tobytes())
    with pytest.raises(ModelError, match="is damaged"):
        eigenfaces.load(tiny)


@pytest.mark.parametrize("lie", ["inflates", "understates", "understates in bzip2"])
def test_a_huge_claim_is_refused_in_little_memory(tiny, lie):
    rewrite(tiny, description=None)
    method = zipfile.ZIP_BZIP2 if "bzip2" in lie else zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(tiny, "a", method) as archive:
        archive.writestr("description.npy", npy(np.zeros(20 << 20, np.uint8)))
        if "understates" in lie:
            archive.getinfo("description.npy").file_size = 1000
    tracemalloc.start()
    try:
        with pytest.raises(ModelError, match="is damaged"):
            eigenfaces.load(tiny)
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["photo", "text", "arrays"])
def test_another_kind_of_file_is_neither_loaded_nor_replaced(small_model, tmp_path, kind):
    path = tmp_path / "precious.npz"
    np.savez(path, mean=np.zeros(3))
    content = {"photo": orl_path(1, 1).read_bytes(), "text": b"PK", "arrays": path.read_bytes()}
    path.write_bytes(content[kind])
    with pytest.raises(ModelError, match=r"precious.npz"):
        eigenfaces.load(path)
    with pytest.raises(ModelError, match="not an eigenfaces model, so it was left alone"):
        small_model.save(path)
    assert path.read_bytes() == content[kind]


@posix
def test_a_folder_or_a_pipe_is_not_replaced(small_model, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(ModelError, match="left alone"):
            small_model.save(path)
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("length", [0, 1000])
def test_an_empty_or_cut_off_model_may_be_replaced(small_model, saved, length):
    saved.write_bytes(saved.read_bytes()[:length])
    small_model.save(saved)
    assert eigenfaces.load(saved).names == small_model.names


@posix
def test_only_the_owner_can_read_a_model(small_model, saved):
    saved.unlink()
    umask = os.umask(0)
    try:
        small_model.save(saved)
    finally:
        os.umask(umask)
    assert saved.stat().st_mode & 0o777 == 0o600


@posix
def test_saving_writes_through_a_link(saved, tmp_path):
    (tmp_path / "link.npz").symlink_to(saved)
    eigenfaces.update(tmp_path / "link.npz", lambda model: model.remove("s1"))
    assert (tmp_path / "link.npz").is_symlink()
    assert "s1" not in eigenfaces.load(saved).names


@pytest.mark.parametrize("step", ["numpy.lib.format.write_array", "os.fsync", "os.replace"])
@pytest.mark.parametrize(
    ("mishap", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), ModelError)],
    ids=["Ctrl-C", "full disk"],
)
def test_a_failed_save_leaves_the_old_model_and_no_litter(
    small_model, tiny, monkeypatch, step, mishap, raised
):
    def fail(*arguments, **options):
        raise mishap

    before = tiny.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(step, fail)
        small_model.save(tiny)
    assert (tiny.read_bytes(), files_beside(tiny)) == (before, ["tiny.npz"])


def test_a_kill_during_a_save_leaves_the_old_model_and_the_next_save_tidies_up(saved):
    script = (
        "import os, sys, eigenfaces\n"
        "os.fsync = lambda file: (print('saving', flush=True), sys.stdin.read())\n"
        "eigenfaces.update(sys.argv[1], lambda model: model.remove('s1'))"
    )
    before, pipe = saved.read_bytes(), subprocess.PIPE
    command = [sys.executable, "-c", script, saved]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=ROOT) as process:
        assert process.stdout.readline().strip() == b"saving"
        assert (
            "s1" in eigenfaces.load(saved).names
        )  # a reader neither waits nor sees the temporary file
        process.kill()
        process.wait()
    assert (saved.read_bytes(), len(files_beside(saved))) == (before, 2)
    eigenfaces.update(saved, lambda model: model.remove("s2"))
    assert files_beside(saved) == ["m.npz"]


def test_threads_can_read_a_model_while_garbage_is_collected(tmp_path):
    """Python 3.11.7's parser, which NumPy reads headers with, fails if two threads overlap."""

    class Garbage:
        def __init__(self):
            self.cycle = self

        def __del__(self):
            if running:
                Garbage()
                time.sleep(1e-5)  # lets another thread in, as closing a file would

    def read(depth):
        if depth:
            return read(depth - 1)
        with model_file.reading(tmp_path / "m.npz") as file:
            for _ in range(100):
                numbers = file.read("numbers", "i", (3,))
        return numbers.tolist()

    model_file.write_arrays(tmp_path / "m.npz", {"numbers": np.arange(3)})
    thresholds = gc.get_threshold()
    gc.set_threshold(5)
    running = True
    Garbage()
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(read, range(4))) == [[0, 1, 2]] * 4
    finally:
        running = False
        gc.set_threshold(*thresholds)

"""Search what a command would leave, if it were killed before any one of its changes to the disk.

A kill runs no more of the program, so it leaves just what is on the disk at that moment.
"""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, copy_orl, orl_face

import eigenfaces
from eigenfaces.io.atomic import MARK

pytestmark = [
    pytest.mark.once,
    pytest.mark.skipif(os.name != "posix", reason="copies a lock file while it is held"),
]

# Runs the command on `models`, and copies that to step-N before its Nth change, and at the end.
# A figure is the list of names that it would show, since drawing is slow and names can be sought.
RECORDER = """
import atexit, itertools, os, shutil, sys
from eigenfaces.cli import main
from eigenfaces.io.atomic import MARK
from eigenfaces.plots import figures

for name in [name for name in vars(figures) if name.endswith("_figure")]:
    setattr(figures, name, lambda model, *_, **__: model.names)
figures.render = lambda names, format: " ".join([MARK, *names]).encode()

models, steps = os.path.realpath("models"), itertools.count()

def copy():
    shutil.copytree(models, f"step-{next(steps)}")

def before(event, details):
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.chmod"):
        if str(details[0]).startswith(models):
            copy()

sys.addaudithook(before)
atexit.register(copy)
main(arguments=[*sys.argv[1:], "--model", f"{models}/m.npz"])
"""


def killed_at_each_step(folder, *command):
    """The model's folder as each kill would leave it, and last as the whole run did."""
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", RECORDER, *command], cwd=folder, env=env, check=True)
    return sorted(folder.glob("step-*"), key=lambda path: int(path.name[5:]))


def traces_of_zelda(folder):
    signs = [b"Zelda", *(orl_face(3, photo).tobytes() for photo in (1, 2))]
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if any(sign in path.read_bytes() for sign in signs)]


@pytest.fixture
def sources(tmp_path):
    copy_orl(tmp_path / "without", {"Ada": 1, "Bob": 2}, [1, 2])
    copy_orl(tmp_path / "with", {"Ada": 1, "Bob": 2, "Zelda": 3}, [1, 2])
    return tmp_path


@pytest.mark.parametrize(
    "command", ["remove Zelda", "train --faces without", "train --faces without --no-figures"]
)
def test_nothing_of_a_person_outlives_their_place_in_the_model(sources, command):
    models = sources / "models"
    eigenfaces.train(sources / "with").save(models / "m.npz")
    (models / "m-figures").mkdir()
    leftovers = {
        "m-figures/gallery.png": "Zelda",
        "m-figures/morph.pdf": "Zelda",
        "m-figures/1-explained.png": f"{MARK} Zelda",
        "m-figures/.gallery.png.0123abcd.part": "Zelda",
        ".m.npz.0123abcd.part": "Zelda",
        "m-figures/mine.png": "not ours",
    }
    for name, content in leftovers.items():
        (models / name).write_text(content)
    folders = killed_at_each_step(sources, *command.split())
    enrolled = ["Zelda" in eigenfaces.load(folder / "m.npz").names for folder in folders]
    assert (enrolled[0], enrolled[-1], len(folders) > 10) == (True, False, True)
    for folder, still_there in zip(folders, enrolled, strict=True):
        assert bool(traces_of_zelda(folder)) == still_there
        assert (folder / "m-figures" / "mine.png").exists()


@pytest.mark.filterwarnings("ignore::eigenfaces.Notice")
def test_a_removal_clears_up_after_a_killed_training(sources):
    eigenfaces.train(sources / "without").save(sources / "models" / "m.npz")
    folders = killed_at_each_step(sources, "train", "--faces", "with")
    assert any(path.name.endswith(".part") for each in folders for path in traces_of_zelda(each))
    for folder in folders:
        if "Zelda" in eigenfaces.load(folder / "m.npz").names:
            eigenfaces.remove_from(folder / "m.npz", "Zelda")
        else:
            with pytest.raises(eigenfaces.EigenfacesError, match="Zelda"):
                eigenfaces.remove_from(folder / "m.npz", "Zelda")
        assert not traces_of_zelda(folder)

"""Kill a command before each of its changes to the disk, and search what it leaves."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, copy_orl, orl_face

import eigenfaces
from eigenfaces.io.atomic import MARK

pytestmark = [
    pytest.mark.once,
    pytest.mark.skipif(sys.platform != "linux", reason="forks, and kills with a signal"),
]

# Copies `models` to step-N, and runs the command on that until its Nth change, for N = 0, 1, ...
# A figure is the list of names that it would show, since drawing is slow and names can be sought.
KILLER = """
import itertools, os, shutil, signal, sys
from eigenfaces.cli import main, running
from eigenfaces.io.atomic import MARK
from eigenfaces.plots import figures

for name in [name for name in vars(figures) if name.endswith("_figure")]:
    setattr(figures, name, lambda model, *_, **__: model.names)
figures.render = lambda names, format: " ".join([MARK, *names]).encode()

import eigenfaces, filelock, natsort  # once, and not in each run
[getattr(eigenfaces, name) for name in ("train", "load_faces", "update")]

def kill_at(step):
    changes = itertools.count()
    def hook(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.chmod"):
            if "step-" in str(details[0]) and next(changes) == step:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

for step in itertools.count():
    shutil.copytree("models", f"step-{step}")
    if not (child := os.fork()):
        kill_at(step)
        main(arguments=[*sys.argv[1:], "--model", f"step-{step}/m.npz"])
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(status)
"""


def killed_at_each_step(folder, *command):
    """The model's folder as each run left it. The last run was not killed."""
    env = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", KILLER, *command], cwd=folder, env=env, check=True)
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

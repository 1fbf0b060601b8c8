"""Shared by the tests: the ORL faces, read without any of our code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
ORL = ROOT / "datasets" / "orl"


def orl_path(person, photo):
    return ORL / f"s{person}" / f"{photo}.pgm"


def orl_face(person, photo):
    with Image.open(orl_path(person, photo)) as image:
        return np.array(image)


def copy_orl(folder, people, photos):
    """Make a folder per person. `people` is numbers, or a map from a name to a number."""
    named = people if isinstance(people, dict) else {f"s{person}": person for person in people}
    for name, person in named.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for photo in photos:
            (folder / name / f"{photo}.pgm").write_bytes(orl_path(person, photo).read_bytes())
    return folder


def scene(*placed, size=(640, 480)):
    """A plain grey scene with ORL faces pasted in, each as (person, photo, scale, x, y)."""
    canvas = Image.new("L", size, 70)
    for person, photo, scale, x, y in placed:
        face = Image.fromarray(orl_face(person, photo))
        resized = face.resize((round(92 * scale), round(112 * scale)), Image.Resampling.BICUBIC)
        canvas.paste(resized, (x, y))
    return canvas


def stop_for_lack_of_tool(reason):
    """Skip the test, or fail it where every tool is meant to be installed."""
    (pytest.fail if os.environ.get("EIGENFACES_REQUIRE_ALL") else pytest.skip)(reason)


def run_cli(*arguments, cwd=None, env=None):
    """Run the command line as a user would."""
    return subprocess.run(
        [sys.executable, "-m", "eigenfaces", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )

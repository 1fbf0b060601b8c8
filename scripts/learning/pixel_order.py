"""Derive `_PLAINLY` of eigenfaces/io/arrays/layout.py, and print it.

    python scripts/learn.py pixel_order

Whole pictures are shrunk and flattened, as courses hand them out, and read back in the right order
and in the wrong one. The bound is the first tenth clear of every upright set. Yale A, in
EIGENFACES_DATA, decides it: its faces lie off centre.
"""

import math
import os
from pathlib import Path

import eigenfaces
from eigenfaces.io.arrays.layout import misfit
from eigenfaces.io.orl import orl_folder

SHAPES = ((32, 32), (64, 64), (28, 23), (112, 92))
MARGIN = 0.05  # another way of shrinking moves a misfit by about 0.02


def learn() -> None:
    """Print each set's misfit, and the bound."""
    worst = 1.0
    for folder in (orl_folder(), Path(os.environ["EIGENFACES_DATA"], "yale-a")):
        for shape in SHAPES:
            mean = eigenfaces.load_faces(folder, shape=shape, detector="none").images.mean(axis=0)
            upright, turned = (misfit(mean.ravel(order), shape, "rows") for order in "CF")
            print(f"{folder.name} at {shape}: {upright:.2f} upright, {turned:.2f} turned")
            worst = max(worst, upright)
    print(f"_PLAINLY = {math.ceil(10 * (worst + MARGIN)) / 10}")

"""Learn again what the package ships. docs/population.md says what each step needs.

python scripts/learn.py landmarks
python scripts/learn.py population FOLDER
python scripts/learn.py face_space FOLDER
python scripts/learn.py disguises FOLDER
python scripts/learn.py priors
python scripts/learn.py grouping
python scripts/learn.py pixel_order
"""

import argparse
import warnings
from importlib import import_module
from pathlib import Path

from eigenfaces import Notice

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn again what the package ships.")
    steps = parser.add_subparsers(dest="step", required=True)
    for name in ("landmarks", "priors", "grouping", "pixel_order"):
        steps.add_parser(name)
    for name in ("population", "face_space", "disguises"):
        steps.add_parser(name).add_argument("folder", type=Path, help="of fairface/ and congress/")
    arguments = vars(parser.parse_args())
    warnings.simplefilter("ignore", Notice)
    import_module(f"learning.{arguments.pop('step')}").learn(**arguments)

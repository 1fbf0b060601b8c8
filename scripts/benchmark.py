"""Measure eigenfaces beside its peers: `python scripts/benchmark.py [PART...]`.

docs/benchmarks.md describes each part, what it needs, and the figures it last gave.
"""

import argparse
import compileall
import os
import platform
import sys
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

PARTS = (
    "pca",
    "speed",
    "photos",
    "figures",
    "accuracy",
    "naming",
    "disguises",
    "strangers",
    "plug_ins",
    "gallery",
    "grouping",
    "tagging",
    "lab",
    "papers",
    "scale",
    "video",
    "web",
    "page",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")

    import cv2

    from eigenfaces.errors import EigenfacesError, Notice

    warnings.simplefilter("ignore", Notice)
    compileall.compile_dir(ROOT / "eigenfaces", quiet=1)  # as pip does, and has done for the peers
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()}, NumPy {version('numpy')}, "
        f"OpenCV {cv2.__version__}, scikit-learn {version('scikit-learn')}\n"
    )
    status = 0
    for part in parts:
        try:
            import_module(f"benchmarks.{part}").run()
        except (SystemExit, EigenfacesError) as reason:  # the other parts may have all they need
            print(f"{part} was not finished: {reason}\n", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

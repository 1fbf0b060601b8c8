"""The same as `eigenfaces recognize`, straight from the repository."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from eigenfaces.cli import main

main("recognize")

"""Run our command line and the peers as processes of their own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

PEERS = Path(__file__).parent / "peers"
EIGENFACES = (sys.executable, "-m", "eigenfaces")


def setting(name: str, meaning: str) -> str:
    """An environment variable that a benchmark cannot do without."""
    if not os.environ.get(name):
        raise SystemExit(f"set {name} to {meaning}; docs/benchmarks.md says how")
    return os.environ[name]


def contrib_python() -> str:
    """The interpreter that has cv2.face. Its wheel clashes with ours, so it lives apart."""
    meaning = "the Python of an environment with opencv-contrib-python-headless"
    return setting("EIGENFACES_CV2_FACE_PYTHON", meaning).split(os.pathsep)[0]


def run_process(*command: object) -> str:
    """Run a command that must succeed, and return what it printed."""
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def time_and_memory(*command: object) -> tuple[float, int]:
    """Run a command, and return its seconds and its peak resident bytes, sampled every 10 ms."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen([str(part) for part in command], stdout=quiet, stderr=quiet)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peak


def opencv_recognisers(**job: Any) -> dict[str, Any]:
    """Hand a job to peers/opencv_recognisers.py, which describes it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.npz")
        np.savez(path, **job)
        return json.loads(run_process(contrib_python(), PEERS / "opencv_recognisers.py", path))

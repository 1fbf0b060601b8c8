"""The page on a large folder with a full index: how long a user waits, and the server's memory."""

import json
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

from benchmarks.accuracy import data_folder
from benchmarks.common import duration, print_table, verdict
from benchmarks.processes import EIGENFACES, run_process, setting
from benchmarks.web import SIGNED, serving
from eigenfaces.io.collections import find_images

MOST_SECONDS, MOST_BYTES = 10, 1e9


def run(n_photos: int = 20_000) -> None:
    """Serve LFW's people among FairFace's strangers, this many photos in all."""
    people = find_images([data_folder() / "lfw" / part for part in ("enrol", "probe")])
    others = find_images(setting("EIGENFACES_FAIRFACE", "the folder of FairFace's 40,000 photos"))
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "photos")).mkdir()
        for number, photo in enumerate([*people, *others][:n_photos]):
            shutil.copy(photo, folder / f"{number}{photo.suffix}")  # no link would be followed
        index = Path(name, "index")
        run_process(*EIGENFACES, "find", people[0], folder, "--index", index)
        measure(folder, index, Path(name, "model.npz"))


def measure(folder: Path, index: Path, model: Path) -> None:
    """Start the server, name a group, look for that person, and print a table."""
    rows, start = [], time.perf_counter()

    def lap(what: str, *target: str) -> None:
        nonlocal start
        seconds, start = time.perf_counter() - start, time.perf_counter()
        judged = (*target, verdict(seconds <= MOST_SECONDS)) if target else ("", "")
        rows.append((what, duration(seconds), *judged))

    with (
        ThreadPoolExecutor(1) as sampler,
        serving(model, str(folder), "--index", str(index)) as (port, server),
    ):
        peak = sampler.submit(_peak_memory, server)
        while _ask(port, "GET", "status")["folder"]["work"]:
            time.sleep(0.3)
        shown = _ask(port, "GET", "folder/groups")
        lap("From the start to the groups", duration(MOST_SECONDS))
        _ask(port, "GET", "folder/groups")
        lap("The groups after a reload")
        faces = [face["id"] for face in shown["groups"][0]["faces"]]
        _ask(port, "POST", "folder/enroll", name="Ada", face=faces[::2])
        _ask(port, "GET", "folder/groups")
        lap("Naming a group, and the groups again")
        _ask(port, "GET", "folder/find", name="Ada")
        lap("Find")
        _ask(port, "GET", "folder/tags")
        lap("Counting the tags")
    memory = f"{peak.result() / 1e6:,.0f} MB", "1 GB", verdict(peak.result() < MOST_BYTES)
    title = f"The page on {shown['photos']:,} photos: {shown['faces']:,} faces"
    print_table(title, ["Measure", "Result", "Target", ""], [*rows, ("Peak memory", *memory)])


def _ask(port: int, method: str, route: str, **fields: Any) -> Any:
    with closing(HTTPConnection("127.0.0.1", port, timeout=600)) as connection:
        connection.request(method, f"/api/{route}?{urlencode(fields, doseq=True)}", headers=SIGNED)
        answer = json.load(response := connection.getresponse())
    if response.status != 200:
        raise SystemExit(f"{route} failed: {answer['error']}")
    return answer


def _peak_memory(server: psutil.Process) -> int:
    """Resident bytes, sampled until the process ends."""
    peak = 0
    with suppress(psutil.Error):
        while resident := server.memory_info().rss:
            peak = max(peak, resident)
            time.sleep(0.02)
    return peak

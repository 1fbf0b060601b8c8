"""The web server under load: failures, lost enrolments, memory, and latency during enrolment."""

import io
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import eigenfaces
from benchmarks.common import ORL, ORL_SHAPE, duration, orl_variations, print_table, verdict

CLIENTS = 8
MOST_GROWTH = 0.1  # of memory, from the second quarter of the run to the last
# How many of each client's every hundred requests are of each kind.
MIX = {"crop": 40, "scene": 3, "broken": 5, "picture": 35, "status": 15, "enroll": 1, "remove": 1}


@dataclass(frozen=True)
class Call:
    """One request: its kind, when it ran, and the server's memory in bytes when it ended."""

    kind: str
    start: float
    end: float
    status: int
    memory: int


@dataclass
class Client:
    """Makes requests over one connection, and remembers whom it has left enrolled."""

    number: int
    port: int
    server: psutil.Process
    faces: list[bytes]
    scene: bytes
    calls: list[Call] = field(default_factory=list)
    enrolled: list[str] = field(default_factory=list)

    def work(self, n_requests: int) -> None:
        """Make this many requests, in a shuffled order."""
        chance = random.Random(self.number)
        kinds = [kind for kind, share in MIX.items() for _ in range(share)]
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            for step in range(n_requests):
                if step % len(kinds) == 0:
                    chance.shuffle(kinds)
                kind = kinds[step % len(kinds)]
                if kind == "remove" and len(self.enrolled) < 2:  # some must stay, to be counted
                    kind = "enroll"
                route, form = self._request(kind, step, chance)
                start = time.perf_counter()
                status = _send(connection, route, form)
                end = time.perf_counter()
                self.calls.append(Call(kind, start, end, status, self.server.memory_info().rss))

    def _request(self, kind: str, step: int, chance: random.Random) -> tuple[str, dict[str, Any]]:
        if kind == "enroll":
            self.enrolled.append(f"client {self.number}, step {step}")
            return "enroll", {"name": self.enrolled[-1], "photo": _upload(self.faces.pop())}
        if kind == "remove":
            return "remove", {"name": self.enrolled.pop(0)}
        if kind == "picture":
            index = chance.randrange(50)
            routes = [f"faces/{index}.png", f"eigenfaces/{index}.png", f"mix.png?face={index}"]
            return chance.choice(routes), {}
        if kind == "status":
            return chance.choice(["status", "info", "gallery"]), {}
        crop = chance.choice(self.faces)
        photo = {"crop": crop, "scene": self.scene, "broken": crop[:200]}[kind]
        return "recognize?explain=1", {"photo": _upload(photo)}


def run(n_requests: int = 1000) -> None:
    """Let each of the clients make this many requests of a server on ORL, and print a table."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        original = eigenfaces.train(ORL, recipe="classic")
        original.save(path)
        with _serving(path) as (port, server):
            clients = _clients(port, server, n_requests)
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(lambda client: client.work(n_requests), clients))
        saved = set(eigenfaces.load(path).names)
    expected = set(original.names).union(*(client.enrolled for client in clients))
    calls = sorted((call for client in clients for call in client.calls), key=lambda c: c.end)
    seconds = calls[-1].end - min(call.start for call in calls)
    print_table(
        f"The web server: {CLIENTS} clients, {len(calls):,} requests in {duration(seconds)}",
        ["Measure", "Result", "Target", ""],
        [*_faults(calls, expected, saved), *_memory(calls), *_latency(calls)],
    )


def _faults(calls: list[Call], expected: set[str], saved: set[str]) -> list[tuple[object, ...]]:
    kinds = [call.kind for call in calls]
    counts = {
        "5xx answers": sum(call.status >= 500 for call in calls),
        "Other wrong statuses": sum(
            500 > call.status != (400 if call.kind == "broken" else 200) for call in calls
        ),
        f"People lost, after {kinds.count('enroll')} enrolments": len(expected - saved),
        f"People left over, after {kinds.count('remove')} removals": len(saved - expected),
    }
    return [(what, count, 0, verdict(count == 0)) for what, count in counts.items()]


def _memory(calls: list[Call]) -> list[tuple[object, ...]]:
    quarters = np.array_split(np.array([call.memory for call in calls]) / 1e6, 4)
    levels = [float(np.median(quarter)) for quarter in quarters]
    growth = levels[3] / levels[1] - 1  # the first quarter loads libraries and the detector
    return [
        ("Median memory in each quarter", ", ".join(f"{mb:.0f}" for mb in levels) + " MB", "", ""),
        (
            "  second to last",
            f"{growth:+.1%}",
            f"{MOST_GROWTH:+.0%}",
            verdict(growth < MOST_GROWTH),
        ),
    ]


def _latency(calls: list[Call]) -> list[tuple[object, ...]]:
    enrolments = [call for call in calls if call.kind == "enroll"]
    during = [
        call
        for call in calls
        if call.kind == "crop"
        and any(other.start < call.start and call.end < other.end for other in enrolments)
    ]
    rows: list[tuple[object, ...]] = []
    for what, some in [("Enrolment", enrolments), ("Recognising a crop during one", during)]:
        if some:
            median, slow = np.quantile([call.end - call.start for call in some], [0.5, 0.99])
            result = f"median {duration(median)}, 99th percentile {duration(slow)}"
            rows.append((f"{what} ({len(some):,})", result, "", ""))
    return rows


def _clients(port: int, server: psutil.Process, n_requests: int) -> list[Client]:
    """Each gets faces of its own, since a photo that is already enrolled would be skipped."""
    each = 20 + n_requests // 50
    images = orl_variations(CLIENTS * each).T.reshape(-1, *ORL_SHAPE)
    faces = [_png(image) for image in images]
    scene = _png(np.pad(images[0].repeat(2, 0).repeat(2, 1), [(128, 128), (228, 228)]))
    return [Client(n, port, server, faces[n::CLIENTS], scene) for n in range(CLIENTS)]


@contextmanager
def _serving(model: Path) -> Iterator[tuple[int, psutil.Process]]:
    options = ["--model", str(model), "--port", "0", "--no-browser"]
    command = [sys.executable, "-m", "eigenfaces", "serve", *options]
    log = model.with_name("server.log")
    with (
        log.open("w") as notes,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=notes, text=True) as process,
    ):
        try:
            port = urlsplit(next(iter(process.stdout or ()), "").strip()).port
            if port is None:
                raise RuntimeError(f"the server did not start: {log.read_text()}")
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def _send(connection: HTTPConnection, route: str, form: dict[str, Any]) -> int:
    if form:
        boundary, body = encode_multipart(form)
        headers = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
        connection.request("POST", f"/api/{route}", body, headers)
    else:
        connection.request("GET", f"/api/{route}")
    response = connection.getresponse()
    response.read()
    return response.status


def _upload(content: bytes) -> FileStorage:
    return FileStorage(io.BytesIO(content), "photo.png")


def _png(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()

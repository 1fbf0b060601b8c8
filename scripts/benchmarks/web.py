"""The web server under load: failures, lost changes, memory, and latency during a change."""

import io
import json
import os
import random
import secrets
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
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from PIL import Image
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

import eigenfaces
from benchmarks.common import ORL, ORL_SHAPE, duration, orl_variations, print_table, verdict

TOKEN = secrets.token_hex()
SIGNED = {"Authorization": f"Bearer {TOKEN}"}
CLIENTS = 8
MOST_GROWTH = 0.1  # of memory, from the second quarter of the run to the last
REFITTED_FAR = 0.02
# How many of each client's every 200 requests are of each kind.
READS = {"crop": 70, "scene": 5, "broken": 10, "find": 10, "picture": 68, "status": 30}
CHANGES = {"enroll": 2, "remove": 1, "remove photo": 1, "move": 1, "rename": 1, "refit": 1}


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
    """Makes requests over one connection. `filed` is whose each of its photos should now be."""

    number: int
    connection: HTTPConnection
    server: psutil.Process
    faces: list[bytes]
    scene: bytes
    calls: list[Call] = field(default_factory=list)
    filed: dict[str, str] = field(default_factory=dict)

    def work(self, n_requests: int) -> None:
        """Make this many requests, in a shuffled order."""
        chance = random.Random(self.number)
        kinds = [kind for kind, share in (READS | CHANGES).items() for _ in range(share)]
        with closing(self.connection):
            for step in range(n_requests):
                if step % len(kinds) == 0:
                    chance.shuffle(kinds)
                kind = kinds[step % len(kinds)]
                if kind in READS:
                    self._send(kind, *self._read(kind, chance))
                else:
                    kind = kind if len(self.filed) > 2 else "enroll"  # some stay, to be counted
                    self._send(kind, *self._change(kind, f"client {self.number}, step {step}"))

    def _read(self, kind: str, chance: random.Random) -> tuple[str, dict[str, Any]]:
        if kind == "picture":
            index = chance.randrange(50)
            routes = [f"faces/{index}.png", f"eigenfaces/{index}.png", f"mix.png?face={index}"]
            return chance.choice(routes), {}
        if kind == "status":
            return chance.choice(["status", "info", "gallery", "photos"]), {}
        if kind == "find":
            heap = [_upload(face) for face in chance.sample(self.faces, 5)]
            return "find?pictures=1", {"name": "s1", "photo": heap}
        crop = chance.choice(self.faces)
        photo = {"crop": crop, "scene": self.scene, "broken": crop[:200]}[kind]
        return f"recognize?explain=1&far={chance.choice([0.01, 0.1])}", {"photo": _upload(photo)}

    def _change(self, kind: str, new: str) -> tuple[str, dict[str, Any]]:
        if kind == "refit":
            return "refit", {"far": REFITTED_FAR}
        if kind == "enroll":
            paths = [f"{new}, photo {number}" for number in range(3)]
            self.filed |= dict.fromkeys(paths, new)
            photos = [_upload(self.faces.pop(), path) for path in paths]
            return "enroll", {"name": new, "face": 1, "photo": photos}
        path, name = next(iter(self.filed.items()))
        theirs = [each for each, owner in self.filed.items() if owner == name]
        if kind == "rename":
            self.filed |= dict.fromkeys(theirs, new)
            return "rename", {"old": name, "new": new}
        if kind == "remove":
            self.filed = {each: owner for each, owner in self.filed.items() if owner != name}
            return "remove", {"name": name}
        listed = json.loads(self._send("status", f"photos?{urlencode({'name': name})}", {}))
        photo = next(each["id"] for each in listed["photos"] if each["path"] == path)
        if kind == "move":
            self.filed[path] = new
            return "move", {"id": photo, "name": new}
        del self.filed[path]
        return "remove", {"name": name, "photo": photo}

    def _send(self, kind: str, route: str, form: dict[str, Any]) -> bytes:
        start = time.perf_counter()
        if form:
            boundary, body = encode_multipart(MultiDict(form))
            headers = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
            self.connection.request("POST", f"/api/{route}", body, headers | SIGNED)
        else:
            self.connection.request("GET", f"/api/{route}", headers=SIGNED)
        response = self.connection.getresponse()
        answer, end = response.read(), time.perf_counter()
        self.calls.append(Call(kind, start, end, response.status, self.server.memory_info().rss))
        return answer


def run(n_requests: int = 1000) -> None:
    """Let each of the clients make this many requests of a server on ORL, and print a table."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        original = eigenfaces.train(ORL, recipe="classic")
        original.save(path)
        with serving(path) as (port, server):
            clients = _clients(port, server, n_requests)
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(lambda client: client.work(n_requests), clients))
        saved = eigenfaces.load(path)
    expected = {(str(photo.path), photo.name) for photo in original.photos()}
    expected = expected.union(*(client.filed.items() for client in clients))
    calls = sorted((call for client in clients for call in client.calls), key=lambda c: c.end)
    seconds = calls[-1].end - min(call.start for call in calls)
    print_table(
        f"The web server: {CLIENTS} clients, {len(calls):,} requests in {duration(seconds)}",
        ["Measure", "Result", "Target", ""],
        [*_faults(calls, expected, saved), *_memory(calls), *_latency(calls)],
    )


def _faults(
    calls: list[Call], expected: set[tuple[str, str]], saved: eigenfaces.Recognizer
) -> list[tuple[object, ...]]:
    kinds = [call.kind for call in calls]
    filed = {(str(photo.path), photo.name) for photo in saved.photos()}
    counts = {
        "5xx answers": sum(call.status >= 500 for call in calls),
        "Other wrong statuses": sum(
            500 > call.status != (400 if call.kind == "broken" else 200) for call in calls
        ),
        "Photos lost, left over or under the wrong name": len(expected ^ filed),
        "Settings lost": int("refit" in kinds and saved.info()["far"] != REFITTED_FAR),
    }
    made = ", ".join(f"{kinds.count(kind)} {kind}" for kind in CHANGES)
    return [
        ("Changes", made, "", ""),
        *((what, count, 0, verdict(count == 0)) for what, count in counts.items()),
    ]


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
    changes = [call for call in calls if call.kind in CHANGES]
    during = [
        call
        for call in calls
        if call.kind == "crop"
        and any(other.start < call.start and call.end < other.end for other in changes)
    ]
    rows: list[tuple[object, ...]] = []
    for what, some in [
        ("A change, with its wait", changes),
        ("Recognising a crop during one", during),
    ]:
        if some:
            median, slow = np.quantile([call.end - call.start for call in some], [0.5, 0.99])
            result = f"median {duration(median)}, 99th percentile {duration(slow)}"
            rows.append((f"{what} ({len(some):,})", result, "", ""))
    return rows


def _clients(port: int, server: psutil.Process, n_requests: int) -> list[Client]:
    """Each gets faces of its own, since a photo that is already enrolled would be skipped."""
    each = 30 + 3 * sum(CHANGES.values()) * n_requests // 200
    images = orl_variations(CLIENTS * each).T.reshape(-1, *ORL_SHAPE)
    faces = [_png(image) for image in images]
    scene = _png(np.pad(images[0].repeat(2, 0).repeat(2, 1), [(128, 128), (228, 228)]))
    return [
        Client(n, HTTPConnection("127.0.0.1", port, timeout=600), server, faces[n::CLIENTS], scene)
        for n in range(CLIENTS)
    ]


@contextmanager
def serving(model: Path, *more: str) -> Iterator[tuple[int, psutil.Process]]:
    """Run `serve` with these arguments too, and yield its port and its process."""
    options = ["--model", str(model), "--port", "0", "--no-browser"]
    command = [sys.executable, "-m", "eigenfaces", "serve", *more, *options]
    log = model.with_name("server.log")
    with (
        log.open("w") as notes,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=notes,
            text=True,
            env=os.environ | {"EIGENFACES_TOKEN": TOKEN},
        ) as process,
    ):
        try:
            port = urlsplit(next(iter(process.stdout or ()), "").strip()).port
            if port is None:
                raise RuntimeError(f"the server did not start: {log.read_text()}")
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def _upload(content: bytes, filename: str = "photo.png") -> FileStorage:
    return FileStorage(io.BytesIO(content), filename)


def _png(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()

"""Use an installed eigenfaces as its owner would, in an empty folder outside the checkout.

Run it with the Python of the environment to check, which must have the `web` extra.
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import chdir, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import eigenfaces

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGE = Path(eigenfaces.__file__).resolve().parent
COMMAND = str(Path(sysconfig.get_path("scripts"), "eigenfaces"))
TIMEOUT_SECONDS = 300


def check(fact: str, holds: bool, evidence: object = "") -> None:
    if not holds:
        sys.exit(f"FAILED: {fact}\n{evidence}")
    print(f"ok: {fact}", flush=True)


def run(*arguments: str) -> str:
    done = subprocess.run(
        [COMMAND, *arguments], capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS
    )
    check(f"`eigenfaces {arguments[0]}` exits with 0", done.returncode == 0, done.stderr)
    return done.stdout


def files_in(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def check_files() -> None:
    check("the package is not the checkout's", PACKAGE != CHECKOUT / "eigenfaces", PACKAGE)
    installed = files_in(PACKAGE)
    check("it has py.typed", "py.typed" in installed)
    expected = files_in(CHECKOUT / "eigenfaces")
    expected |= {f"datasets/{name}": data for name, data in files_in(CHECKOUT / "datasets").items()}
    wrong = [name for name, data in expected.items() if installed.get(name) != data]
    check("it has the source, the static files and ORL, byte for byte", not wrong, wrong)


def check_demo() -> None:
    run("demo")
    check("the demo draws figures", any(Path("models").rglob("*.png")))


def check_train_and_recognize() -> None:
    for person in range(1, 11):
        shutil.copytree(PACKAGE / "datasets" / "orl" / f"s{person}", f"faces/s{person}")
    Path("faces/s2/10.pgm").rename("photo.pgm")
    summary = json.loads(run("train", "--faces", "faces", "--no-figures", "--json"))
    check("it trains on a folder", (summary["faces"], summary["people"]) == (99, 10), summary)
    faces = json.loads(run("recognize", "photo.pgm", "--json"))["faces"]
    check("it names a photo that was left out", [face["name"] for face in faces] == ["s2"], faces)


def get(address: str, path: str) -> bytes:
    url = urlsplit(address)
    headers = {"Authorization": f"Bearer {url.query.removeprefix('token=')}"}
    with closing(HTTPConnection(url.netloc, timeout=TIMEOUT_SECONDS)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().read()


def check_serve() -> None:
    command = [COMMAND, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        watchdog = threading.Timer(TIMEOUT_SECONDS, server.kill)
        watchdog.start()
        try:
            assert server.stdout is not None
            address = server.stdout.readline().strip()
            check("`eigenfaces serve` prints its address", address.startswith("http://127.0.0.1:"))
            static = files_in(CHECKOUT / "eigenfaces" / "web" / "static")
            check("it serves the page", get(address, "/") == static["index.html"])
            wrong = [name for name in static if get(address, f"/static/{name}") != static[name]]
            check("it serves every static file", not wrong, wrong)
            info = json.loads(get(address, "/api/info"))
            check("it serves the model", info.get("people") == 10, info)
        finally:
            watchdog.cancel()
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty, chdir(empty):
        check_files()
        check_demo()
        check_train_and_recognize()
        check_serve()

"""The examples in the README and docs/ run, in order, in a home with the files that they name."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from helpers import ORL, ROOT, copy_orl, orl_face, orl_path, scene, stop_for_lack_of_tool
from PIL import Image
from scipy.io import savemat
from video.films import film, shot
from video.servers import http_server, plug_in_camera, send
from web.conftest import TOKEN, Server

import eigenfaces
from eigenfaces.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OURS = re.compile(r"(?:eigenfaces|python scripts/(train|recognize)\.py) ([^|]*)")
# What installs, checks, measures or teaches the project itself cannot run inside its tests.
UPKEEP = re.compile(
    r"(pip|conda|source|make|ruff|mypy|lint-imports|pytest|python -m venv)\b"
    r"|\S+ scripts/(fetch_test_tools|learn)"
)
SETTINGS = {"--detector yunet": "EIGENFACES_YUNET", "cv2.face": "EIGENFACES_CV2_FACE_PYTHON"}
STAND_INS = {
    "eigenfaces": f'exec {shlex.quote(sys.executable)} -m eigenfaces "$@"',
    "aplay": 'test -f "$1"',
    "mosquitto_pub": "grep arrive",
}
MODEL = "models/eigenfaces.npz"
PEOPLE = {"Ada": 1, "Bob": 2, "Cy": 3}


def examples(page):
    """Each block of Python, and each command, with its language."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, text
            continue
        if language == "console":
            text = "\n".join(re.findall(r"^\$ (.*)", text, re.MULTILINE))
        text = re.sub(r" +# .*", "", text).replace("|\n", "|").replace("\\\n", "")
        commands = re.split(r"\n| && ", text)
        yield from (("sh", each) for each in commands if each and not UPKEEP.match(each))


def settings_for(page):
    code = "\n".join(example for _, example in examples(page))
    return [setting for words, setting in SETTINGS.items() if words in code]


@pytest.fixture(scope="module")
def home(tmp_path_factory, orl, pick):
    folder = tmp_path_factory.mktemp("home")

    def photo(name, *placed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        people = ((who, number, 1.2, 10 + 125 * at, 20) for at, (who, number) in enumerate(placed))
        scene(*people, size=(390, 180)).save(folder / name)

    for number in (5, 6, 7):
        photo(f"visitors/{number}.jpg", (6, number))
        photo(f"later/{number}.jpg", (7, number))
        for heap in ("Pictures", "holiday"):
            photo(f"{heap}/{number}.jpg", (1, number), (2, number), (4, number))
    for number in (3, 9, 10):
        photo(f"Pictures/{number}.jpg", (1, number), (2, number))
    for name in (
        "ada.jpg",
        "ada1.jpg",
        "ada2.jpg",
        "photo.jpg",
        "more-of-ada/1.jpg",
        "photos/ada/1.jpg",
    ):
        photo(name, (1, 8))
    photo("new-photos/1.jpg", (5, 1))
    photo("party.jpg", (1, 9), (2, 9), (5, 9))
    photo("visitors/20260314-101133-502_2_unknown.jpg", (6, 1))
    for name in ("party.mp4", "doorbell.mp4"):
        film(folder / name, shot(4, 1, 2))
    model = eigenfaces.train(copy_orl(folder / "faces", PEOPLE, range(1, 5)), recipe="robust")
    model.save(folder / MODEL)
    shutil.copytree(ORL, folder / "datasets/orl")
    eigenfaces.train(orl).save(folder / "orl.npz")
    (folder / "bell.wav").touch()
    (folder / "yale-a").mkdir()
    for person in PEOPLE.values():
        for number, look in enumerate(["normal", "happy", "sad"], 1):
            face = Image.fromarray(orl_face(person, number))
            face.save(folder / f"yale-a/subject0{person}.{look}", "GIF")
    for subset, numbers in {1: (1, 2, 3), 3: (4, 5)}.items():
        rows = (f"datasets/orl/s{who}/{n}.pgm;{who}\n" for who in (1, 2, 3) for n in numbers)
        (folder / f"subset{subset}.csv").write_text("".join(rows))

    faces = pick(range(1, 5), range(1, 5))
    images, target = faces.images, faces.people
    np.save(folder / "faces.npy", faces.matrix.T)
    (folder / "names.txt").write_text("\n".join(faces.labels))
    halves = {"X_train": images[::2], "y_train": target[::2], "X_test": images[1::2]}
    np.savez(folder / "faces.npz", images=images, target=target, y_test=target[1::2], **halves)
    small = images[:, 8:104:3, 14:78:2]
    savemat(folder / "ORL_32x32.mat", {"fea": [each.ravel("F") for each in small], "gnd": target})
    genes = np.random.default_rng(0).normal(size=(30, 4))
    rows = (f"g{at}\t" + "\t".join(map(str, row)) for at, row in enumerate(genes))
    (folder / "expression.tsv").write_text("\n".join(["gene\ta\tb\tc\td", *rows]))
    return folder


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    """The address of a camera that sees Ada and a stranger, and then ends."""
    content = film(tmp_path_factory.mktemp("door") / "v.mkv", shot(4, 1, 6)).read_bytes()
    with http_server(lambda request, _: send(request, content, Content_Length=len(content))) as at:
        yield f"http://{at}/stream"


@pytest.fixture
def terminal(home, door, tmp_path, monkeypatch, capsys):
    """Runs a command in a copy of the home. Addresses are changed to those of our own servers."""
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    (tmp_path / "bin").mkdir()
    for name, script in STAND_INS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / ".curlrc").write_text("fail-with-body\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("EIGENFACES_TOKEN", TOKEN)
    monkeypatch.setenv("CURL_HOME", str(tmp_path))
    monkeypatch.setattr("sys.argv", ["eigenfaces"])
    plug_in_camera(monkeypatch).extend([*shot(2, 1), KeyboardInterrupt])

    def run(command):
        command = re.sub(r'rtsp://\S+|"\$DOOR"', door, command)
        command = re.sub(r"http://127.0.0.1:8765/", lambda _: server.url, command)
        command = re.sub(r"(?<= move )\w+", lambda _: server.model().photos()[0].id, command)
        for tool in {"curl", "jq"} & set(command.split()):
            if not shutil.which(tool):
                stop_for_lack_of_tool(f"{tool} is not installed")
        if not (ours := OURS.fullmatch(command)):
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", command], check=True)
            return
        arguments = [*filter(None, [ours[1]]), *shlex.split(ours[2])]
        if arguments[0] == "serve":
            server.start()
            return
        with pytest.raises(SystemExit) as stopped:
            main(arguments=arguments)
        assert not stopped.value.code, (command, capsys.readouterr().err)

    with closing(Server(tmp_path, MODEL)) as server:
        yield run


def run_with_cv2_face(code):
    python = os.environ["EIGENFACES_CV2_FACE_PYTHON"].split(os.pathsep)[0]
    given = f"import cv2\ngrey = cv2.imread({str(orl_path(7, 1))!r}, cv2.IMREAD_GRAYSCALE)"
    subprocess.run([python, "-c", f"{given}\n{code}\nassert name == 's7'"], check=True)


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[] if settings_for(page) else pytest.mark.once)
        for page in PAGES
        if any(examples(page))
    ],
)
def test_the_examples_run(page, terminal, tmp_path, monkeypatch, request):
    for setting in settings_for(page):
        if not os.environ.get(setting):
            stop_for_lack_of_tool(f"{setting} is not set")
    text = page.read_text(encoding="utf-8")
    if "--output faces.npz" in text:
        (tmp_path / "faces.npz").unlink()
    if "--output people" not in text:
        copy_orl(tmp_path / "people", PEOPLE, range(1, 5))
    if "pip install ./examples" in text:
        monkeypatch.syspath_prepend(request.getfixturevalue("example_packages"))
    if "--from-tags" in text:
        eigenfaces.tag("Pictures", model=eigenfaces.load(MODEL))
        for sidecar in tmp_path.rglob("*.xmp"):  # without our list, the regions are a person's
            sidecar.write_bytes(sidecar.read_bytes().replace(b"eigenfaces:Written", b"dc:source"))
    if "s7" in text or "datasets/orl" in text:
        os.replace("orl.npz", MODEL)
    names = {"eigenfaces": eigenfaces}
    for language, example in examples(page):
        if "--output more" in example:  # a month later
            os.rename("later", "Pictures/later")
        if language == "sh":
            terminal(example)
            for unnamed in list(tmp_path.glob("people/group-*")):  # as the reader is told to
                os.renames(unnamed, tmp_path / "nobody" / unnamed.name)
        elif "cv2.face" in example:
            run_with_cv2_face(example)
        else:
            exec(example, names)


@pytest.mark.parametrize("page", [ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings
            ], link

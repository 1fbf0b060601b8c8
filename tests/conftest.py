"""Keeps the tests off the network, and makes the models and the browser that they share."""

import io
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import ORL, ROOT, scene, stop_for_lack_of_tool

import eigenfaces

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
UNWANTED_FEATURES = [
    # Pages and processes that each new window prepares, which double the cost of a short test.
    *["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"],
    # Our list displaces Playwright's, in which these use the network or get in a test's way.
    *["AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"],
    *["PreconnectToSearch", "AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding"],
]


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("once")


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """Point the YuNet download at a closed port of our own, so `auto` falls back at once."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setenv("EIGENFACES_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=["cascade", "yunet"])
def each_detector(request):
    if request.param == "yunet" and not os.environ.get("EIGENFACES_YUNET"):
        stop_for_lack_of_tool("EIGENFACES_YUNET does not name YuNet's weights")
    return request.param


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive its tests
def browser(tmp_path_factory):
    """Chromium, whose camera shows two photos of s2 in turn, left of centre."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        stop_for_lack_of_tool("the browser tests need chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    frames = io.BytesIO()
    for photo in (1, 3):
        scene((2, photo, 2.2, 90, 110)).convert("RGB").save(frames, "JPEG", quality=95)
    video = tmp_path_factory.mktemp("camera") / "s2.mjpeg"
    video.write_bytes(frames.getvalue())
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={video}"]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        arguments = [*QUIET_CHROMIUM, f"--disable-features={','.join(UNWANTED_FEATURES)}", *camera]
        launch = {"args": arguments, "chromium_sandbox": not is_root}
        with closing(playwright.chromium.launch(executable_path=chromium, **launch)) as browser:
            yield browser


@pytest.fixture(scope="session")
def orl():
    return eigenfaces.load_faces(ORL)


@pytest.fixture(scope="session")
def orl_halves(orl):
    """Photos 1 to 5, and 6 to 10."""
    return orl.hold_out(5)


@pytest.fixture(scope="session", params=["classic", "fisher", "robust"])
def each_model(request, orl_halves):
    return eigenfaces.train(orl_halves[0], recipe=request.param)


@pytest.fixture(scope="session")
def pick(orl):
    """Choose ORL faces by the numbers of their people and photos."""
    return lambda people, photos: orl.select(
        [10 * (person - 1) + photo - 1 for person in people for photo in photos]
    )


@pytest.fixture(scope="session")
def dozen(pick):
    """Photos 1 to 4 of people 1 to 12: enough to need no background."""
    return pick(range(1, 13), range(1, 5))


@pytest.fixture(scope="session")
def small_model(dozen):
    return eigenfaces.train(dozen)


@pytest.fixture(scope="session", params=["classic", "fisher", "robust"])
def each_small_model(request, dozen):
    return eigenfaces.train(dozen, recipe=request.param)


@pytest.fixture
def saved(small_model, tmp_path):
    small_model.save(tmp_path / "m.npz")
    return tmp_path / "m.npz"


@pytest.fixture(scope="session")
def example_packages(tmp_path_factory):
    """A folder in which pip has installed both examples."""
    site = tmp_path_factory.mktemp("examples")
    offline = "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"
    folders = ROOT / "examples" / "hog", ROOT / "examples" / "dlib"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, *folders], check=True
    )
    return site

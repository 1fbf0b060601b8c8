"""The download of YuNet's weights, against a server on the loopback interface."""

import os
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import ORL, copy_orl, run_cli, scene, stop_for_lack_of_tool

import eigenfaces
from eigenfaces.detection import detectors as detection
from eigenfaces.detection import download
from eigenfaces.errors import DetectorError, Notice

YUNET = os.environ.get("EIGENFACES_YUNET")
WEIGHTS = Path(YUNET).read_bytes() if YUNET else b""
ADDRESS = (
    "/opencv/face_detection_yunet/resolve/3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
    "/face_detection_yunet_2023mar.onnx"
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        hub.tokens.append(self.headers["Authorization"])
        if hub.manner == "silent":
            hub.closing.wait(10)
            return
        if hub.refusals:
            self.send_error(hub.refusals.pop())
            return
        if self.path == ADDRESS:  # the real hub redirects to its storage too
            self.send_response(302)
            self.send_header("Location", "/storage")
            self.end_headers()
            return
        self.send_response(404 if hub.manner == "missing" else 200)
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()
        self.wfile.write({"cut": WEIGHTS[:99], "wrong": WEIGHTS[::-1]}.get(hub.manner, WEIGHTS))

    def log_message(self, *arguments):
        pass


def forget_detectors():
    detection._best_available.cache_clear()
    detection._yunet.cache_clear()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    if not WEIGHTS:
        stop_for_lack_of_tool("EIGENFACES_YUNET does not name YuNet's weights")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.manner, server.closing = [], "good", threading.Event()
    server.refusals, server.tokens = [], []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("EIGENFACES_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("EIGENFACES_YUNET", raising=False)
    monkeypatch.setattr(download, "SILENCE_SECONDS", 1.5)
    monkeypatch.setenv("HF_TOKEN", "hf_for_tests")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    forget_detectors()
    yield server
    forget_detectors()
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_the_first_need_downloads_with_a_notice_and_the_next_does_not(hub, tmp_path):
    with pytest.warns(Notice, match="downloading the YuNet") as notices:
        path = download.yunet_weights()
        assert download.yunet_weights() == path
    assert len(notices) == 1
    assert hub.requests == [ADDRESS, "/storage"]
    assert path.read_bytes() == WEIGHTS
    assert list((tmp_path / "cache").iterdir()) == [path]


def test_no_token_is_sent(hub):
    download.yunet_weights()
    assert hub.tokens == [None, None]


def test_a_busy_hub_is_asked_again(hub):
    hub.refusals = [503]
    assert download.yunet_weights().read_bytes() == WEIGHTS
    assert hub.requests == [ADDRESS, ADDRESS, "/storage"]


def test_the_hubs_offline_setting_sends_no_request(hub, tmp_path):
    arguments = "--faces", ORL, "--detector", "yunet", "--model", tmp_path / "model.npz"
    done = run_cli("train", *arguments, env={"HF_HUB_OFFLINE": "1"})
    assert (done.returncode, hub.requests) == (1, [])
    assert "HF_HUB_OFFLINE" in done.stderr
    assert "downloading the" not in done.stderr


def test_a_stray_photo_among_crops_costs_no_download(hub, tmp_path):
    folder = copy_orl(tmp_path / "faces", [1], [1, 2, 3])
    scene((1, 4, 1, 60, 40), size=(260, 190)).save(folder / "s1" / "stray.png")
    assert len(eigenfaces.load_faces(folder)) == 4
    assert hub.requests == []


def test_a_damaged_cached_copy_is_replaced(hub):
    download.yunet_weights().write_bytes(WEIGHTS[:-1])
    assert download.yunet_weights().read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("manner", "cause"),
    [
        ("missing", "Not Found"),
        ("wrong", "checksum"),
        ("cut", "(?i:incomplete|complete message)"),
        ("silent", "timed out"),
    ],
)
def test_a_failed_download_gives_cause_and_cure_and_keeps_nothing(hub, manner, cause, tmp_path):
    hub.manner = manner
    with pytest.raises(DetectorError, match=f"{cause}.*EIGENFACES_YUNET"):
        detection.get_detector("yunet")
    assert hub.requests.count(ADDRESS) == 1  # retries would hold up the fallback to the cascade
    assert not list(tmp_path.rglob("*"))


def test_a_cache_that_cannot_be_written_names_the_cure(hub, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(DetectorError, match="EIGENFACES_CACHE"):
        download.yunet_weights()


def test_auto_tries_once_and_says_once_that_it_falls_back(hub):
    hub.manner = "missing"
    with warnings.catch_warnings(record=True) as notices, ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("always")
        names = {each.name for each in pool.map(detection.get_detector, ["auto"] * 8)}
    assert names == {"cascade"}
    assert hub.requests.count(ADDRESS) == 1
    (line,) = [str(each.message) for each in notices if "cascade" in str(each.message)]
    assert "\n" not in line


@pytest.mark.parametrize("content", [None, b"", b"not a network"])
def test_a_bad_local_file_is_named_and_nothing_is_downloaded(hub, content, monkeypatch, tmp_path):
    path = tmp_path / "mine.onnx"
    if content is not None:
        path.write_bytes(content)
    monkeypatch.setenv("EIGENFACES_YUNET", str(path))
    with pytest.raises(DetectorError, match=r"mine\.onnx"):
        detection.get_detector("yunet")
    assert hub.requests == []

"""Certificates, passwords and the habits of real cameras, against servers on loopback."""

import base64
import hashlib
import math
import shutil
import threading
from contextlib import closing
from itertools import count, islice
from urllib.request import parse_http_list, parse_keqv_list

import av
import numpy as np
import pytest
from helpers import stop_for_lack_of_tool
from PIL import Image
from video.films import film, noise, shot
from video.servers import RtspCamera, http_server, self_signed, send, send_mjpeg, until

from eigenfaces import ImageError
from eigenfaces.errors import collecting_notices
from eigenfaces.video import stream as streams
from eigenfaces.video import watch
from eigenfaces.video.stream import Stream

GREYS = [Image.new("L", (32, 32), grey) for grey in range(0, 240, 8)]


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    names = {"good": "IP:127.0.0.1", "unknown": "IP:127.0.0.1", "misnamed": "DNS:door.invalid"}
    paths = {kind: self_signed(folder / f"{kind}.pem", name) for kind, name in names.items()}
    (folder / "trusted.pem").write_text(paths["good"].read_text() + paths["misnamed"].read_text())
    return paths | {"trusted": folder / "trusted.pem"}


@pytest.fixture
def trusting(certificates, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates["trusted"]))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(streams, "_RETRY", 0.05)


@pytest.fixture
def every_frame(monkeypatch):
    """None is dropped, however busy the machine is."""
    monkeypatch.setattr(streams, "_HEAD_START", math.inf)


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    """Six seconds of MPEG-TS, a second at a time. Each frame is lighter than the last."""
    folder = tmp_path_factory.mktemp("hls")
    frames = [np.full((48, 64), 20 + 7 * n, np.uint8) for n in range(30)]
    with av.open(str(folder / "v.m3u8"), "w", "hls", {"hls_time": "1"}) as file:
        track = file.add_stream("h264", 5, {"g": "5", "bf": "0"}, width=64, height=48)
        for frame in frames:
            file.mux(track.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        file.mux(track.encode(None))
    return [(folder / f"v{n}.ts").read_bytes() for n in range(6)]


def playlist(names, end=""):
    entries = "".join(f"#EXTINF:1,\n{name}\n" for name in names)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{entries}{end}".encode()


def send_file(request, content):
    send(request, content, Content_Length=len(content))


def answer_with(request, status, **headers):
    request.send_response(status)
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()


def first_frames(url, n_frames=1, timeout=10, **options):
    with closing(Stream(url, timeout, **options)) as stream:
        return list(islice(filter(None, stream.frames()), n_frames))


def check_certificate(url, kind):
    if kind != "good":
        cause = {"unknown": "self.signed", "misnamed": "mismatch"}[kind]
        with pytest.raises(ImageError, match=f"certificate.*{cause}") as refusal:
            first_frames(url)
        assert refusal.value.command == "--insecure"
    assert first_frames(url, insecure=kind != "good")


@pytest.mark.parametrize("kind", ["good", "unknown", "misnamed"])
@pytest.mark.parametrize("way", ["direct", "redirect", "segment"])
def test_every_https_certificate_is_checked(certificates, trusting, segments, kind, way):
    def serve(request, _):
        requests.append(request.path)
        send_file(request, segments[0])

    def lead_on(request, _):
        if way == "redirect":
            return answer_with(request, 302, Location=f"https://{last}/v.ts")
        return send_file(request, playlist([f"https://{last}/v.ts"], "#EXT-X-ENDLIST\n"))

    requests = []
    with (
        http_server(serve, certificates[kind]) as last,
        http_server(lead_on, certificates["good"]) as first,
    ):
        check_certificate(f"https://{last if way == 'direct' else first}/door", kind)
    assert requests == ["/door" if way == "direct" else "/v.ts"]  # none when it was refused


@pytest.mark.parametrize("kind", ["good", "unknown", "misnamed"])
def test_an_rtsps_certificate_is_checked(certificates, trusting, tmp_path, kind):
    if not (program := shutil.which("mediamtx")):
        stop_for_lack_of_tool("the RTSP tests need mediamtx on PATH")
    camera = RtspCamera(program, tmp_path, certificates[kind])
    try:
        camera.start(shot(1)[0])
        check_certificate(camera.secure_url, kind)
    finally:
        camera.stop()


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_a_password_is_unescaped_and_stays_with_its_server(scheme):
    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    def is_right(given):
        if scheme == "Basic":
            return base64.b64decode(given) == b"me:a#/?%@b"
        response = parse_keqv_list(parse_http_list(given))["response"]
        return response == md5(f"{md5('me:door:a#/?%@b')}:1:{md5('GET:/live')}")

    def guarded(request, _):
        given = request.headers.get("Authorization", "").partition(" ")[2]
        heard.append(bool(given))
        if not (given and is_right(given)):
            answer_with(request, 401, WWW_Authenticate=f'{scheme} realm="door", nonce="1"')
        else:
            send_mjpeg(request, GREYS, 0)

    heard, login = [], "me:a%23%2F%3F%25@b"
    with (
        http_server(guarded) as host,
        http_server(lambda r, _: answer_with(r, 302, Location=f"http://{host}/live")) as other,
    ):
        with pytest.raises(ImageError, match=r"401.*password"):
            first_frames(f"http://{login}@{other}/live")
        assert heard == [False]
        assert first_frames(f"http://{login}@{host}/live")


@pytest.mark.parametrize("password", ["hun#ter2", "hun/ter2", "hun?ter2", "1#ter2", "#ter2"])
@pytest.mark.parametrize("scheme", ["rtsp", "https"])
def test_a_password_that_breaks_the_address_gets_the_cure(scheme, password):
    with pytest.raises(ImageError, match="write # as %23") as failure:
        first_frames(f"{scheme}://localhost:{password}@127.0.0.1/door")
    assert "ter2" not in str(failure.value)


def test_a_refusal_on_reconnecting_is_explained_once():
    def answer(request, _):
        if 0 < next(calls) < 4:
            return answer_with(request, 401, WWW_Authenticate='Basic realm="door"')
        return send_mjpeg(request, GREYS[:5], 0)

    calls = count()
    with (
        http_server(answer) as host,
        collecting_notices() as notices,
        closing(Stream(f"http://{host}/", 10)) as stream,
    ):
        next(_ for _ in stream.frames() if len(notices) >= 3)
    assert "401 unauthorized; check the user name and password" in str(notices[1])
    assert "is back" in str(notices[2])


def test_a_visit_outlasts_a_reconnection(model):
    def answer(request, _):
        send_mjpeg(request, until(arrived, *shot(1, 1)), 0.1)

    def keep(event):
        events.append(event)
        arrived.set()

    def stop_once_back(time, _):
        if any("is back" in str(each) for each in notices):
            back.append(time)
            if time > back[0] + 0.5:
                raise KeyboardInterrupt

    events, back, arrived = [], [], threading.Event()
    with http_server(answer) as host, collecting_notices() as notices:
        watch(model, f"http://{host}/", on_frame=stop_once_back, on_event=keep)
    assert [(each.event, each.name) for each in events] == [("arrive", "Ada"), ("leave", "Ada")]
    assert events[0].time < back[0] < events[1].time


@pytest.mark.parametrize(
    "form",
    [
        "{head}{jpeg}\r\n--next\r\n",
        "\r\n--next\r\n{head}{jpeg}",
        "next\r\n{head}{jpeg}\r\n",
        "{jpeg}\r\n--next\r\n{head}",
    ],
    ids=["boundary last", "blank line first", "no dashes", "picture first"],
)
def test_motion_jpeg_plays_however_it_opens(every_frame, form):
    with http_server(lambda request, _: send_mjpeg(request, GREYS, 0.02, form)) as host:
        greys = [frame.pixels.mean() for frame in first_frames(f"http://{host}/", 4)]
    assert greys[0] == 0
    assert all(np.diff(greys) > 0)


@pytest.mark.parametrize("drops", [False, True], ids=["long segments", "reconnected"])
def test_live_hls_shows_each_frame_once(every_frame, segments, drops):
    def answer(request, _):
        if request.path.endswith(".ts"):
            return send_file(request, segments[int(request.path[1])])
        if (reload := next(reloads)) == 1 and drops:
            return answer_with(request, 503)
        ready = 3 if reload < (3 if drops else 6) else 4  # two a second, so six outlast the timeout
        return send_file(request, playlist(f"{n}.ts" for n in range(ready)))

    reloads = count()
    with http_server(answer) as host, collecting_notices() as notices:
        frames = first_frames(f"http://{host}/door", 16, timeout=10 if drops else 2)
    assert all(np.diff([frame.pixels.mean() for frame in frames]) > 0)
    assert bool(notices) == drops


def test_a_recording_whose_index_comes_last_is_read_by_ranges(model, tmp_path):
    content = film(tmp_path / "v.mp4", np.tile(noise(30), (1, 4, 4))).read_bytes()

    def answer(request, _):
        starts.append(int(request.headers["Range"][len("bytes=") : -1]))
        answer_with(request, 206, Content_Length=len(content) - starts[-1])
        request.wfile.write(content[starts[-1] :])

    starts = []
    with http_server(answer) as host:
        viewing = watch(model, f"http://{host}/v.mp4", detector="none")
    assert (viewing.frames, viewing.ending) == (30, "finished")
    assert max(starts) > len(content) / 2


def test_a_recording_that_lacks_a_segment_keeps_the_rest_and_says_so(model, segments):
    def answer(request, _):
        if request.path == "/door":
            return send_file(request, playlist(["0.ts", "1.ts", "2.ts"], "#EXT-X-ENDLIST\n"))
        if request.path == "/1.ts":
            return answer_with(request, 404)
        return send_file(request, segments[int(request.path[1])])

    with http_server(answer) as host:
        viewing = watch(model, f"http://{host}/door", detector="none")
    assert (viewing.frames, viewing.ending) == (10, "failed")
    assert "404" in viewing.error

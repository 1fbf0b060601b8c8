"""Streams from a real RTSP server, from HTTP and from a pipe."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback

import numpy as np
import pytest
from helpers import orl_face, run_cli, stop_for_lack_of_tool
from PIL import Image
from video.films import film, noise, shot, shown, spans
from video.servers import PASSWORD, RtspCamera, http_server, send, send_mjpeg, until

from eigenfaces import ImageError
from eigenfaces.errors import collecting_notices
from eigenfaces.video import watch
from eigenfaces.video.stream import Stream

WATCH = [sys.executable, "-m", "eigenfaces", "watch"]


@pytest.fixture
def door(tmp_path):
    if not (program := shutil.which("mediamtx")):
        stop_for_lack_of_tool("the RTSP tests need mediamtx on PATH")
    camera = RtspCamera(program, tmp_path)
    yield camera
    camera.stop()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_watching_outlasts_a_restart_of_the_server(door, saved, tmp_path):
    door.start(shot(1, 1)[0])
    command = [*WATCH, door.url, "--model", saved, "--events", "--output", tmp_path / "out.mp4"]
    command.append("--cooldown=1")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        events = []
        for step in door.stop, lambda: door.start(shot(1, 3)[0]), process.terminate, process.wait:
            events.append(json.loads(process.stdout.readline()))
            step()
        watchdog.cancel()
        notes = process.stderr.read()
    assert [(each["event"], each["name"]) for each in events] == [
        ("arrive", "Ada"),
        ("leave", "Ada"),
        ("arrive", "Eve"),
        ("leave", "Eve"),
    ]
    assert events[1]["time"] <= events[2]["time"]
    assert shown(tmp_path / "out.mp4")[-1][0] > events[3]["time"] - 0.3
    assert (process.returncode, notes.count("reconnect"), notes.count("is back")) == (0, 1, 1)
    assert PASSWORD not in notes
    assert PASSWORD.encode() not in (tmp_path / "out.mp4").read_bytes()


def test_a_wrong_password_is_reported_and_not_shown(door, saved):
    door.start(shot(1)[0])
    done = run_cli("watch", door.url.replace(PASSWORD, "hunter2"), "--model", saved)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "401" in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    "form",
    [
        "http://me:hunter2@{}/live",
        "HTTP://me:x@hunter2@{}/live",
        "http://{}/live?user=me&password=x@hunter2",
        "http://{}/user=me_password=hunter2.sdp",
        "http:/me:hunter2@{}/live",
        "me:hunter2@{}",
        "{}/live?pwd=hunter2",
    ],
)
def test_no_error_shows_a_password(model, form):
    refusing = http_server(lambda request, _: request.send_error(403))
    with refusing as host, pytest.raises(ImageError) as failure:
        watch(model, form.format(host))
    assert "hunter2" not in "".join(traceback.format_exception(failure.value))


def test_a_server_that_never_answers_times_out(model):
    silent = http_server(lambda _, closing: closing.wait())
    with silent as host, pytest.raises(ImageError, match=f"{host}.*silent for 0.3 seconds"):
        watch(model, f"http://{host}/", timeout=0.3)


def test_a_stream_that_falls_silent_is_left_and_opened_again(model):
    people, events, arrived = iter([1, 3]), [], threading.Event()

    def answer(request, closing):
        send_mjpeg(request, until(arrived, *shot(1, next(people, 3))), 0.1)
        closing.wait()

    def keep(event):
        events.append((event.event, event.name))
        if len(events) == 1:
            arrived.set()
        if len(events) == 3:
            raise KeyboardInterrupt

    with http_server(answer) as host, collecting_notices() as notices:
        viewing = watch(model, f"http://{host}/", timeout=2, cooldown=0, on_event=keep)
    assert events == [("arrive", "Ada"), ("leave", "Ada"), ("arrive", "Eve"), ("leave", "Eve")]
    assert viewing.appearances[1].start - viewing.appearances[0].end > 0.9  # the pause to retry
    assert "is back" in str(notices[1])


def test_sound_alone_does_not_keep_a_frozen_stream_open(tmp_path):
    content = film(tmp_path / "v.ts", noise(25), 25, tone=[(0, 60)]).read_bytes()
    all_sent = threading.Event()

    def answer(request, closing):
        send(request, content[:100_000])
        for start in range(100_000, len(content), 4000):
            request.wfile.write(content[start : start + 4000])
            if closing.wait(0.05):
                return
        all_sent.set()
        closing.wait()

    with http_server(answer) as host:
        stream = Stream(f"http://{host}/", 2)
        next(frame for frame in stream.frames() if frame is None)
        stream.close()
    assert not all_sent.is_set()


def test_a_busy_caller_gets_the_latest_frame_and_not_a_backlog():
    def answer(request, _):
        send_mjpeg(request, (Image.new("L", (32, 32), grey) for grey in range(0, 240, 4)), 0)
        connections.release()

    connections = threading.Semaphore(0)
    with http_server(answer) as host:
        stream = Stream(f"http://{host}/", 10)
        frames = stream.frames()
        assert next(frames).pixels.mean() == 0
        for _ in range(2):  # whoever connects again has read all that came before
            assert connections.acquire(timeout=60)
        assert next(frames).pixels.mean() > 220
        stream.close()


@pytest.mark.parametrize("name", ["v.mkv", "v.ts"])
def test_a_recording_on_a_server_is_read_whole_and_once(model, tmp_path, name):
    content = film(tmp_path / name, [orl_face(1, 1)] * 25, 25).read_bytes()
    with http_server(lambda request, _: send(request, content, Content_Length=len(content))) as at:
        viewing = watch(
            model, f"http://{at}/{name}", detector="none", on_frame=lambda *_: time.sleep(0.07)
        )
    assert (viewing.frames, viewing.ending) == (25, "finished")


def test_a_servers_playlist_cannot_name_a_local_file(model, tmp_path):
    local = film(tmp_path / "v.ts", noise(25), 25)
    text = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile:{local}\n#EXT-X-ENDLIST\n".encode()
    server = http_server(lambda request, _: send(request, text, Content_Length=len(text)))
    with server as host, pytest.raises(ImageError, match="cannot be played"):
        watch(model, f"http://{host}/v.m3u8")


@pytest.mark.parametrize(("name", "piped"), [("v.mkv", True), ("v.mp4", False)])
def test_standard_input_gives_what_the_file_gives(model, saved, tmp_path, name, piped):
    video = film(tmp_path / name, shot(6, 1) + shot(6, 3))
    with video.open("rb") as file:
        feed = {"input": file.read()} if piped else {"stdin": file}
        done = subprocess.run(
            [*WATCH, "-", "--model", saved, "--json"], capture_output=True, **feed
        )
    found = json.loads(done.stdout)["appearances"]
    assert [(a["name"], a["first_frame"], a["last_frame"]) for a in found] == spans(
        watch(model, video)
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_a_live_pipe_tells_of_an_arrival_before_it_ends(saved, tmp_path):
    frames = [np.array(each) for each in shot(75, 1, step=0)]
    content = film(tmp_path / "v.mkv", frames, 25, live="1", cluster_time_limit="100").read_bytes()
    command = [*WATCH, "-", "--model", saved, "--events"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        process.stdin.write(content)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["name"] == "Ada"
        process.send_signal(signal.SIGTERM)
        assert json.loads(process.stdout.readline())["event"] == "leave"
        assert process.wait() == 0
        watchdog.cancel()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
def test_closing_the_terminal_keeps_the_recording(saved, tmp_path):
    content = film(tmp_path / "v.mkv", shot(1, 1) * 75, 25, live="1", cluster_time_limit="100")
    ours, its = os.openpty()
    terminal = os.ttyname(its)
    with subprocess.Popen(
        [*WATCH, "-", "--model", saved, "--events", "--output", tmp_path / "out.mp4"],
        stdin=subprocess.PIPE,
        stdout=its,
        stderr=its,
        start_new_session=True,
        preexec_fn=lambda: (signal.signal(signal.SIGHUP, signal.SIG_DFL), os.open(terminal, 2)),
    ) as process:
        os.close(its)
        process.stdin.write(content.read_bytes())
        process.stdin.flush()
        with open(ours, "rb") as screen:
            assert any(b"arrive" in line for line in screen)
        process.send_signal(signal.SIGHUP)  # the shell's, beside the system's
        assert process.wait(60) == 0
    assert shown(tmp_path / "out.mp4")[-1][0] > 0.9


def test_an_empty_pipe_gets_one_line(saved):
    done = subprocess.run([*WATCH, "-", "--model", saved], input=b"", capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"standard input cannot be played" in done.stderr

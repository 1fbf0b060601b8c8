"""Stand-ins for a webcam, and for a door camera on the loopback interface."""

import io
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np
from helpers import stop_for_lack_of_tool
from video.films import FPS, SIZE

PASSWORD = "s3cret"
LOOPBACK = "127.0.0.1", 0
_MEDIAMTX = """
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtspEncryption: "{encryption}"
rtspsAddress: 127.0.0.1:{secure_port}
rtspServerCert: {certificate}
rtspServerKey: {certificate}
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {{user: door, pass: {password}, permissions: [{{action: publish}}, {{action: read}}]}}
paths:
  door:
"""


def plug_in_camera(monkeypatch):
    """Leaves OpenCV with no video files, like a build without FFmpeg, and stands in for cameras.

    Each item is a picture for the camera to give, or an exception for it to raise.
    """
    items = []

    class Camera:
        def __init__(self, number):
            assert isinstance(number, int)

        def isOpened(self):
            return bool(items)

        def get(self, _):
            return 0

        def set(self, *_):
            return False

        def read(self):
            time.sleep(0.08)
            item = items.pop(0) if items else None
            if item is KeyboardInterrupt:
                raise item
            return (False, None) if item is None else (True, np.array(item.convert("RGB")))

        def release(self):
            items[:] = ["released"]

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    monkeypatch.delattr(cv2, "VideoWriter")
    return items


class RtspCamera:
    """MediaMTX, with a publisher that shows one picture in real time."""

    def __init__(self, program, folder, certificate=None):
        with socket.create_server(LOOPBACK) as free, socket.create_server(LOOPBACK) as other:
            port, secure_port = free.getsockname()[1], other.getsockname()[1]
        self.url = f"rtsp://door:{PASSWORD}@127.0.0.1:{port}/door"
        self.secure_url = f"rtsps://door:{PASSWORD}@127.0.0.1:{secure_port}/door"
        self._command, self._server = [program, folder / "mediamtx.yml"], None
        settings = {"port": port, "secure_port": secure_port, "password": PASSWORD}
        settings |= {"encryption": "optional" if certificate else "no", "certificate": certificate}
        self._command[1].write_text(_MEDIAMTX.format(**settings))

    def start(self, picture):
        self._server = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, text=True, cwd=self._command[1].parent
        )
        self._wait_for("[RTSP]")
        self._publisher = threading.Thread(target=self._publish, args=[picture], daemon=True)
        self._publisher.start()
        self._wait_for("is publishing")

    def stop(self):
        if self._server:
            self._server.kill()
            self._server.communicate()
            self._publisher.join(10)
            self._server = None

    def _wait_for(self, words):
        assert any(words in line for line in self._server.stdout), "MediaMTX has stopped"

    def _publish(self, picture):
        options = {"rtsp_transport": "tcp"}
        with suppress(av.FFmpegError), av.open(self.url, "w", "rtsp", options) as out:
            settings = {"tune": "zerolatency", "g": "5"}
            stream = out.add_stream("h264", FPS, settings, width=SIZE[0], height=SIZE[1])
            while True:
                out.mux(stream.encode(av.VideoFrame.from_ndarray(np.array(picture), "gray")))
                time.sleep(1 / FPS)


def self_signed(path, name="IP:127.0.0.1"):
    """Write a certificate with its key."""
    if not shutil.which("openssl"):
        stop_for_lack_of_tool("the TLS tests need openssl on PATH")
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={path.stem} -keyout -"
    made = subprocess.run(
        [*command.split(), "-addext", f"subjectAltName={name}"], capture_output=True, check=True
    )
    path.write_bytes(made.stdout)
    return path


@contextmanager
def http_server(answer, certificate=None):
    """Give the address of a server that calls `answer(request, closing)` for each request."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError, ssl.SSLError):
                answer(self, closing)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(LOOPBACK, Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            closing.set()
            server.shutdown()


def send(request, content, **headers):
    request.send_response(200)
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(content)


def until(told, picture):
    """The same picture until an event is set, so that a slow client sees enough of it."""
    while not told.is_set():
        yield picture
    told.clear()


def send_mjpeg(request, pictures, period, form="--next\r\n{head}{jpeg}\r\n"):
    send(request, b"", Content_Type="multipart/x-mixed-replace; boundary=next")
    for picture in pictures:
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=95)
        head = f"Content-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
        part = form.format(head=head, jpeg=jpeg.getvalue().decode("latin-1"))
        request.wfile.write(part.encode("latin-1"))
        time.sleep(period)

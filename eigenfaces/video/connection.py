"""Open a stream or standard input once, and say in plain words why if that fails."""

import os
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from http.client import IncompleteRead, responses
from urllib.error import HTTPError, URLError

import av

from eigenfaces.errors import ImageError
from eigenfaces.video.address import Address
from eigenfaces.video.decoding import open_input
from eigenfaces.video.download import FAILURES, Download, Session
from eigenfaces.video.file import Video
from eigenfaces.video.tls import tls_context, tunnel

_OPTIONS = {"analyzeduration": "500000"}  # microseconds; frames pile up while FFmpeg looks
_HLS_OPTIONS = {
    "http_persistent": "0",  # these two need FFmpeg's own HTTP
    "http_multiple": "0",
    # A playlist is silent between segments, however long they are. It is read twice in each,
    # and has stopped when it is the same this many times.
    "m3u8_hold_counters": "8",
    "max_reload": "100",
}
_NO_VIDEO = "it sends no video that FFmpeg decodes"


class Pipe:
    """Standard input."""

    name = "standard input"

    @contextmanager
    def connect(self) -> Iterator[Video]:
        """The video that is piped in."""
        if os.isatty(0):
            raise ImageError("standard input is the keyboard; pipe a video into it")
        try:
            video = Video(open_input("fd:", "fd", _OPTIONS), self.name)
        except (av.FFmpegError, ImageError):
            raise ImageError(
                f"{self.name} cannot be played: {_NO_VIDEO}; pipe in Matroska or MPEG-TS, as most "
                "MP4 files cannot be read in one pass"
            ) from None
        with closing(video):
            yield video


class Server:
    """An RTSP or HTTP server, which may be silent for `timeout` seconds."""

    def __init__(self, url: str, timeout: float, insecure: bool) -> None:
        self._address, self._timeout = Address.parse(url), timeout
        self._context, self.name = tls_context(insecure), self._address.name

    @contextmanager
    def connect(self) -> Iterator[Video]:
        """The video that it sends. If any of it could not be fetched, raise ImageError after."""
        session = Session(self._address, self._context, self._timeout)
        failures, over_rtsp = session.failures, self._address.scheme.startswith("rtsp")
        with ExitStack() as stack:
            try:
                video = self._rtsp(stack) if over_rtsp else self._http(stack, session)
            except (av.FFmpegError, *FAILURES) as failure:
                failures.append(failure)
            else:
                yield stack.enter_context(closing(video))
        if failures:  # out here, it does not carry FFmpeg's error, which quotes the whole address
            raise self._explained(failures[0])

    def _rtsp(self, stack: ExitStack) -> Video:
        address = self._address
        options = _OPTIONS | {"rtsp_flags": "prefer_tcp"}  # UDP loses packets, smearing the picture
        if address.scheme == "rtsps":
            address = stack.enter_context(tunnel(address, self._context, self._timeout))
            options["rtsp_transport"] = "tcp"
        file = open_input(str(address), "tcp,rtp,udp", options, timeout=self._timeout)
        return Video(file, self.name, self._timeout)

    def _http(self, stack: ExitStack, session: Session) -> Video:
        url = str(replace(self._address, login=None))
        download = stack.enter_context(closing(Download(session, url)))
        form = download.format()
        options = _OPTIONS | (_HLS_OPTIONS if form == "hls" else {})
        file = open_input(download, "rtp,udp", options, format=form, io_open=session.open_part)
        return Video(file, self.name, self._timeout, has_size=bool(download.size))

    def _explained(self, failure: BaseException) -> ImageError:
        if isinstance(failure, URLError) and isinstance(failure.reason, OSError):
            failure = failure.reason
        if isinstance(failure, ssl.SSLCertVerificationError):
            return ImageError(
                f"{self.name} has a certificate that cannot be trusted: "
                f"{failure.verify_message.rstrip('.')}; use the name that it was made out to, name "
                "its issuer's file in SSL_CERT_FILE, or accept any certificate",
                command="--insecure",
            )
        cause = self._cause(failure)
        cure = self._address.cure(refused="401" in cause or "403" in cause)
        return ImageError(f"{self.name} cannot be played: {cause}; {cure}")

    def _cause(self, failure: BaseException) -> str:
        """Never an exception's whole text, which may quote the address."""
        match failure:
            case av.ExitError() | TimeoutError():
                return f"it was silent for {self._timeout:g} seconds"
            case HTTPError(code=code):
                return f"server returned {code} {responses.get(code, 'as its status').lower()}"
            case URLError():
                return "it leads to a part that is encrypted, or not on an HTTP server"
            case ssl.SSLError():
                return "it does not speak TLS 1.2 or later"
            case IncompleteRead():
                return "it was cut off"
            case av.InvalidDataError() | av.EOFError() | ImageError():
                return _NO_VIDEO
        return str(getattr(failure, "strerror", None) or "its answer is not understood").lower()

"""Fetch over HTTP and HTTPS on FFmpeg's behalf: a stream, and all that its playlist names."""

import io
import os
import ssl
from contextlib import closing, suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any
from urllib import request
from urllib.parse import quote, unquote

from eigenfaces.video.address import Address

FAILURES = OSError, HTTPException, ValueError
_MOST_FAILURES = 10  # or a playlist whose segments are all gone would be followed for ever


class _Basic(request.HTTPBasicAuthHandler):
    def http_error_401(self, *answer: Any, **named: Any) -> HTTPResponse | None:
        with suppress(ValueError):  # another scheme is asked for, so the 401 stands
            return super().http_error_401(*answer, **named)
        return None


class _Digest(request.HTTPDigestAuthHandler):
    def reset_retry_count(self) -> None:
        self.retried = 4  # two tries, not six: cameras lock out whoever repeats a wrong password

    def __init__(self, passwords: request.HTTPPasswordMgr) -> None:
        super().__init__(passwords)
        self.reset_retry_count()


class Session:
    """One connection's requests. The password goes only to the server that it was given for.

    Attributes
    ----------
    failures : list of Exception
        Kept here, since FFmpeg cannot carry an exception, and sees only a file that ends.
    """

    def __init__(self, address: Address, context: ssl.SSLContext, timeout: float) -> None:
        self._timeout = timeout
        self.failures: list[Exception] = []
        passwords = request.HTTPPasswordMgrWithDefaultRealm()
        if address.login:
            user, _, password = map(unquote, address.login.partition(":"))
            passwords.add_password(None, f"{address.scheme}://{address.server}/", user, password)
        self._opener = request.OpenerDirector()  # the usual one would also open our files
        for handler in (
            request.ProxyHandler(),
            request.UnknownHandler(),
            request.HTTPHandler(),
            request.HTTPSHandler(context=context),
            request.HTTPCookieProcessor(),
            request.HTTPRedirectHandler(),
            _Digest(passwords),
            _Basic(passwords),
            request.HTTPDefaultErrorHandler(),
            request.HTTPErrorProcessor(),
        ):
            self._opener.add_handler(handler)

    def get(self, url: str, start: int = 0) -> HTTPResponse:
        """Ask for a file from one of its bytes on."""
        escaped = quote(url, safe="%/:?#[]@!$&'()*+,;=")
        headers = {"Range": f"bytes={start}-", "User-Agent": "eigenfaces", "Accept": "*/*"}
        return self._opener.open(request.Request(escaped, headers=headers), timeout=self._timeout)

    def open_part(self, url: str, _flags: int, options: dict[str, str]) -> "Download | io.BytesIO":
        """PyAV's `io_open`: a segment, or a playlist anew."""
        try:
            if len(self.failures) < _MOST_FAILURES:
                return Download(self, url, int(options.get("offset", 0)))
        except FAILURES as failure:
            self.failures.append(failure)
        return io.BytesIO()


class Download:
    """A file on a server, as PyAV reads one.

    Attributes
    ----------
    name : str
        Its address after any redirects, from which a playlist's own addresses start.
    size : int, or None if the server does not say
    """

    def __init__(self, session: Session, url: str, start: int = 0) -> None:
        self._session, self._response = session, session.get(url, start)
        self._wanted = self._reached = start
        self._head = b""  # read ahead, to tell the format
        self.name, length = self._response.url, self._response.length
        self.size = None if length is None else start + length
        ranges = self._response.status == 206 or self._response.headers["Accept-Ranges"] == "bytes"
        self._seekable = ranges and bool(self.size)

    def format(self) -> str | None:
        """FFmpeg's name for it, where FFmpeg could not tell. Ask before reading."""
        self._head = self._response.read(16)
        head = self._head.lstrip()
        if self._response.headers.get_content_maintype() == "multipart":
            # Bare Motion JPEG passes over whatever lies between the pictures.
            return "mpjpeg" if head.startswith(b"--") else "mjpeg"
        return "hls" if head.startswith(b"#EXTM3U") else None

    def read(self, most: int) -> bytes:
        if self.size is not None and self._wanted >= self.size:
            return b""
        try:
            if self._wanted != self._reached:
                with closing(self._response):
                    self._response, self._head = self._session.get(self.name, self._wanted), b""
            data, self._head = self._head[:most] or self._response.read1(most), self._head[most:]
            if not data and self.size:
                raise IncompleteRead(data)
        except FAILURES as failure:
            self._session.failures.append(failure)
            self.size, data = 0, b""
        self._wanted = self._reached = self._wanted + len(data)
        return data

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._wanted = offset + (0, self._wanted, self.size or 0)[whence]
        return self._wanted

    def tell(self) -> int:
        return self._wanted

    def close(self) -> None:
        self._response.close()

"""TLS for streams, by Python and never by FFmpeg, so that every PyAV checks certificates alike.

FFmpeg 7 ignores `tls_verify` for RTSP, and FFmpeg 8 still does for the segments of HLS.
"""

import select
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from eigenfaces.video.address import Address

_RTSPS_PORT = 322
_CHUNK = 2**16  # more than a TLS record, so that none of one is left where `select` cannot see it


def tls_context(insecure: bool) -> ssl.SSLContext:
    """Trust what the system trusts, or SSL_CERT_FILE; or, if `insecure`, anything."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers("DEFAULT")  # Python's own list lacks the only ones that many cameras have
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    else:
        context.load_default_certs()
    return context


@contextmanager
def tunnel(address: Address, context: ssl.SSLContext, timeout: float) -> Iterator[Address]:
    """Connect to an rtsps server, and give a loopback address that leads there for one client."""
    with (
        socket.create_connection((address.host, address.port or _RTSPS_PORT), timeout) as plain,
        context.wrap_socket(plain, server_hostname=address.host) as server,
        socket.create_server(("127.0.0.1", 0)) as entrance,
    ):
        entrance.settimeout(timeout)
        threading.Thread(target=_carry, args=(entrance, server), daemon=True).start()
        yield replace(address, scheme="rtsp", server=f"127.0.0.1:{entrance.getsockname()[1]}")


def _carry(entrance: socket.socket, server: ssl.SSLSocket) -> None:
    """Copy bytes both ways until either side closes."""
    with suppress(OSError, ValueError), entrance.accept()[0] as client:
        other, timeout = {client: server, server: client}, server.gettimeout()
        while True:
            for side in select.select(list(other), [], [])[0]:
                side.setblocking(False)  # what came may be TLS's own business, with no data
                with suppress(ssl.SSLWantReadError):
                    if not (data := side.recv(_CHUNK)):
                        return
                    other[side].settimeout(timeout)
                    other[side].sendall(data)

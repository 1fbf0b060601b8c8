"""YuNet's weights: a file that the user names, the cached copy, or a checked download."""

import hashlib
import os
from pathlib import Path

import platformdirs

from eigenfaces.errors import DetectorError, notify
from eigenfaces.io.atomic import FileKind

REPOSITORY = "opencv/face_detection_yunet"
REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"  # a branch could move off our checksum
FILE_NAME = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"

SILENCE_SECONDS = 5.0  # the longest wait for any one answer
BUSY_STATUSES = (429, 500, 502, 503, 504)
RETRIES = 3


def yunet_weights(local_file: str | None = None) -> Path:
    """The path of the weights, downloaded first if need be.

    Parameters
    ----------
    local_file : str, optional
        The value of EIGENFACES_YUNET. It is used as it is, and nothing is downloaded.

    Raises
    ------
    DetectorError
        With the cause and the cure, on one line.
    """
    if local_file is not None:
        path = Path(os.path.expanduser(local_file))
        if not os.path.isfile(path):
            raise DetectorError(
                f"EIGENFACES_YUNET names {path}, which is not a file; "
                f"point it at {FILE_NAME}, or unset it to have that downloaded"
            )
        return path

    path = cache_folder() / FILE_NAME
    if not is_cached():
        content = _download()
        try:
            with FileKind("a network", error=DetectorError).writing(path) as file:
                file.write(content)
        except DetectorError as error:
            raise DetectorError(f"{error} with EIGENFACES_CACHE") from error
    return path


def cache_folder() -> Path:
    """EIGENFACES_CACHE, or else this platform's folder for a user's caches."""
    if chosen := os.environ.get("EIGENFACES_CACHE"):
        return Path(os.path.expanduser(chosen))
    return platformdirs.user_cache_path("eigenfaces", appauthor=False)


def is_genuine(content: bytes) -> bool:
    """Whether these are the weights, by their checksum."""
    return hashlib.sha256(content).hexdigest() == SHA256


def is_cached() -> bool:
    """Whether the cache holds a sound copy."""
    try:
        return is_genuine((cache_folder() / FILE_NAME).read_bytes())
    except OSError:
        return False


def _download() -> bytes:
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.utils import http_backoff

    endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
    url = hf_hub_url(REPOSITORY, FILE_NAME, revision=REVISION, endpoint=endpoint)
    by_hand = f"or save {url} and set EIGENFACES_YUNET to its path"
    if constants.HF_HUB_OFFLINE:
        raise DetectorError(f"HF_HUB_OFFLINE forbids downloading YuNet; unset it, {by_hand}")
    notify(f"downloading the YuNet face detector (233 kB) from {endpoint}")
    try:
        # Not hf_hub_download: with no network its recent versions retry for over 20 seconds, which
        # no argument shortens, and its early ones give up on a 503. The file is public, so we
        # send no token: a stale one would be refused.
        response = http_backoff(
            "GET",
            url,
            timeout=SILENCE_SECONDS,
            max_retries=RETRIES,
            retry_on_status_codes=BUSY_STATUSES,
            retry_on_exceptions=(),
        )
        response.raise_for_status()
        if not is_genuine(response.content):
            raise ValueError("what arrived has the wrong checksum")
    except Exception as error:  # the hub's HTTP client, and so its errors, vary with its version
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise DetectorError(
            f"YuNet could not be downloaded ({cause}); try again later, {by_hand}"
        ) from error
    return response.content

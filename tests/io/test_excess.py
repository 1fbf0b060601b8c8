"""Files that hold much more than their picture."""

import tracemalloc

import numpy as np
import pytest
from helpers import orl_face
from PIL import Image, PngImagePlugin

from eigenfaces.errors import ImageError
from eigenfaces.io.images import mending, read_image, read_stored

FACE = orl_face(1, 1)


def pad(path):
    with path.open("r+b") as file:
        file.truncate(300_000_000)


@pytest.mark.parametrize("notes", ["iTXt", "zTXt", "iCCP"])
def test_a_png_with_long_notes_is_read_and_keeps_its_xmp(notes, tmp_path):
    history, info, path = "history " * 300_000, PngImagePlugin.PngInfo(), tmp_path / "face.png"
    xmp = history if notes == "iTXt" else "short"
    info.add_itxt("XML:com.adobe.xmp", xmp, zip=notes != "iCCP")
    if notes == "zTXt":
        info.add_text("Comment", history, zip=True)
    profile = history.encode() if notes == "iCCP" else None
    Image.fromarray(FACE).save(path, pnginfo=info, icc_profile=profile)
    np.testing.assert_array_equal(read_image(path).grey, FACE)
    assert read_stored(path).packets == [xmp.encode()]


def test_notes_are_unpacked_only_until_pillow_would_refuse_them(tmp_path, monkeypatch):
    monkeypatch.setattr(mending, "MAX_TEXT_MEMORY", 100_000)
    info = PngImagePlugin.PngInfo()
    for _ in range(50):
        info.add_itxt("XML:com.adobe.xmp", " " * 60_000, zip=True)
    Image.fromarray(FACE).save(tmp_path / "face.png", pnginfo=info)
    assert 100_000 < len(mending.mended((tmp_path / "face.png").read_bytes())) < 200_000


@pytest.mark.parametrize("suffix", ["pgm", "png", "jpg", "bmp", "gif", "tiff"])
def test_padding_after_a_picture_is_not_read(suffix, tmp_path):
    path = tmp_path / f"face.{suffix}"
    Image.fromarray(FACE).save(path)
    expected = read_image(path).grey
    pad(path)
    tracemalloc.start()
    try:
        np.testing.assert_array_equal(read_image(path).grey, expected)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "header",
    [b"\xff\xd8\xff\xe0\0\x02", b"GIF89a\x09\0\x09\0\0\0\0", b"RIFF\0\0\0\0WEBPVP8 "],
    ids=["jpeg", "gif", "webp"],
)
def test_a_header_and_then_nothing_but_zeros_is_refused(header, tmp_path):
    (tmp_path / "zeros").write_bytes(header)
    pad(tmp_path / "zeros")
    with pytest.raises(ImageError, match="zeros is damaged: it holds far more data"):
        read_image(tmp_path / "zeros")

import io
import os
import re
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import orl_face
from PIL import Image, ImageFile, JpegImagePlugin, PngImagePlugin

from eigenfaces import load_faces
from eigenfaces.errors import ImageError, Notice
from eigenfaces.io.images import read_colour, read_image, read_stored

pytestmark = pytest.mark.filterwarnings("error")

FACE = orl_face(1, 1)
WIDE = FACE.astype(np.uint16) * 257
RGB = np.dstack([FACE] * 3)


def saved(pixels, format_name, mode=None, **options):
    image, file = Image.fromarray(pixels), io.BytesIO()
    (image.convert(mode) if mode else image).save(file, format_name, **options)
    return file.getvalue()


def deep_colour(suffix, bits):
    return cv2.imencode(suffix, np.dstack([WIDE >> (16 - bits)] * 3))[1].tobytes()


def pgm(pixels, maxval=255, header="P5\n92 112\n{}\n"):
    scaled = np.rint(pixels * (maxval / 255)).astype(">u2" if maxval > 255 else "u1")
    return header.format(maxval).encode() + scaled.tobytes()


def text_pgm():
    rows = "\r\n".join(" ".join(map(str, row)) for row in FACE)
    return f"P2\r\n# by hand\r\n92 112\r\n255\r\n# pixels\r\n{rows}\r\n".encode()


def shuffled_palette():
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image, file = Image.fromarray(np.argsort(order).astype(np.uint8)[FACE]), io.BytesIO()
    image.putpalette(np.repeat(order, 3).tobytes())
    image.save(file, "PNG", transparency=bytes(range(256)))
    return file.getvalue()


def twelve_bit_tiff():
    """Two pixels in three bytes, which Pillow does not write."""
    bits = np.unpackbits(WIDE.astype(">u2").view(np.uint8).reshape(-1, 2), axis=1)[:, :12]
    strip = np.packbits(bits).tobytes()
    tags = {256: 92, 257: 112, 258: 12, 259: 1, 262: 1, 273: 110, 278: 112, 279: len(strip)}
    entries = b"".join(struct.pack("<HHIHxx", tag, 3, 1, value) for tag, value in tags.items())
    return struct.pack("<4sIH", b"II*", 8, len(tags)) + entries + bytes(4) + strip


def heic(pixels, **options):
    file = io.BytesIO()
    pytest.importorskip("pillow_heif").from_pillow(Image.fromarray(pixels)).save(file, **options)
    return file.getvalue()


def turned(pixels, orientation):
    """The pixels as a camera stores them, and its tag, from the EXIF standard's table."""
    stored = {
        1: pixels,
        2: pixels[:, ::-1],
        3: pixels[::-1, ::-1],
        4: pixels[::-1],
        5: pixels.T,
        6: pixels.T[::-1],
        7: pixels.T[::-1, ::-1],
        8: pixels.T[:, ::-1],
    }[orientation]
    exif = Image.Exif()
    exif[0x0112] = orientation
    return np.ascontiguousarray(stored), exif.tobytes()


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


LOSSLESS = {
    "png": lambda: saved(FACE, "PNG"),
    "png palette": shuffled_palette,
    "png grey alpha": lambda: saved(FACE, "PNG", "LA"),
    "png rgba": lambda: saved(np.dstack([RGB, FACE[::-1]]), "PNG"),
    "png 16-bit": lambda: saved(WIDE, "PNG"),
    "png 16-bit shifted": lambda: saved(WIDE & 0xFF00, "PNG"),
    "png 16-bit colour": lambda: cv2.imencode(".png", np.dstack([WIDE] * 3))[1].tobytes(),
    "bmp": lambda: saved(FACE, "BMP"),
    "bmp colour": lambda: saved(RGB, "BMP"),
    "gif": lambda: saved(FACE, "GIF"),
    "tiff": lambda: saved(FACE, "TIFF"),
    "tiff lzw": lambda: saved(RGB, "TIFF", compression="tiff_lzw"),
    "tiff cmyk": lambda: saved(RGB, "TIFF", "CMYK"),
    "tiff 16-bit": lambda: saved(WIDE, "TIFF"),
    "tiff 16-bit big-endian": lambda: saved(WIDE.astype(">u2"), "TIFF"),
    "tiff 32-bit": lambda: saved(WIDE.astype(np.int32), "TIFF"),
    "tiff white is zero": lambda: saved(FACE, "TIFF", tiffinfo={262: 0}),  # Pillow inverts these
    "tiff 16-bit white is zero": lambda: saved(~WIDE, "TIFF", tiffinfo={262: 0}),
    "tiff 12-bit": twelve_bit_tiff,
    "tiff 12 bits in 16, colour": lambda: deep_colour(".tiff", 12),
    "png 10 bits in 16, colour": lambda: deep_colour(".png", 10),
    "png 14 bits in 16, colour": lambda: deep_colour(".png", 14),
    "tiff 12 bits in 16": lambda: saved(WIDE >> 4, "TIFF"),
    "png 10 bits in 16": lambda: saved(WIDE >> 6, "PNG"),
    "tiff float": lambda: saved(FACE.astype(np.float32) / 255, "TIFF"),
    "webp": lambda: saved(RGB, "WebP", lossless=True),
    "pgm": lambda: pgm(FACE),
    "pgm text": text_pgm,
    "pgm comments": lambda: pgm(FACE, header="P5 # a 1\n#" + "b" * 500 + "\n92\t112 #c\n{}\n"),
    "pgm final newline": lambda: pgm(FACE) + b"\n",
    "pgm two images": lambda: pgm(FACE) + pgm(255 - FACE),
    "ppm": lambda: saved(RGB, "PPM"),
    "ppm 16-bit": lambda: pgm(RGB, 65535, "P6\n92 112\n{}\n"),
}
LOSSY = {
    "jpeg": lambda: saved(FACE, "JPEG", quality=95),
    "jpeg progressive": lambda: saved(RGB, "JPEG", quality=95, progressive=True),
    "jpeg cmyk": lambda: saved(RGB, "JPEG", "CMYK", quality=95),
    "jpeg broken exif": lambda: saved(FACE, "JPEG", quality=95, exif=b"Exif\0\0nonsense"),
    "webp": lambda: saved(RGB, "WebP", quality=95),
    "avif": lambda: saved(RGB, "AVIF", quality=95),
    "heic": lambda: heic(RGB, quality=95),
    "pgm 6-bit": lambda: pgm(FACE, 63),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_lossless_forms_give_identical_pixels(form, tmp_path):
    path = tmp_path / "face.JPG"
    path.write_bytes(LOSSLESS[form]())
    picture = read_image(path)
    assert (picture.shape, picture.scale, picture.grey.dtype) == ((112, 92), 1, np.uint8)
    np.testing.assert_array_equal(picture.grey, FACE)
    np.testing.assert_array_equal(read_colour(path), RGB)


@pytest.mark.parametrize("form", LOSSY)
def test_lossy_forms_give_nearly_the_same_pixels(form):
    assert difference(read_image(LOSSY[form]()).grey, FACE) < 2.5


@pytest.mark.parametrize("maxval", [256, 1000, 1023, 65_535])
def test_every_grey_level_survives_any_wider_maxval(maxval):
    levels = np.arange(256).reshape(16, 16)
    np.testing.assert_array_equal(read_image(pgm(levels, maxval, "P5 16 16 {}\n")).grey, levels)


@pytest.mark.parametrize(("separator", "first"), list(zip("\r\n \n", b"\n\r#5", strict=True)))
def test_a_first_pixel_that_looks_like_text_is_a_pixel(separator, first):
    data = f"P5 2 1 255{separator}".encode() + bytes([first, 200])
    assert read_image(data).grey.tolist() == [[first, 200]]


def test_every_kind_of_source_gives_the_same_pixels(tmp_path):
    path = tmp_path / "no extension, é"
    path.write_bytes(saved(np.dstack([FACE, orl_face(2, 1), orl_face(3, 1)]), "JPEG"))
    with Image.open(path) as image:
        expected = np.array(image.convert("L"))
        for source in (path, str(path), path.read_bytes(), image, np.array(image)):
            np.testing.assert_array_equal(read_image(source).grey, expected)
            np.testing.assert_array_equal(read_colour(source), image)


@pytest.mark.parametrize(
    ("format_name", "orientation"),
    [*product(["JPEG", "TIFF"], range(1, 9)), *product(["PNG", "WebP", "AVIF", "HEIC"], [2, 6])],
)
def test_every_orientation_comes_out_upright(format_name, orientation):
    stored, exif = turned(FACE, orientation)
    if format_name == "HEIC":
        data = heic(stored, exif=exif, quality=95)
    else:
        data = saved(stored, format_name, exif=exif, quality=95 if format_name != "TIFF" else None)
    whole, half = read_image(data), read_image(data, max_side=56)
    assert whole.shape == half.shape == (112, 92)
    assert difference(whole.grey, FACE) < 2.5
    assert difference(half.grey, Image.fromarray(FACE).reduce(2)) < 3
    assert difference(read_colour(data), RGB) < 2.5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_lies_as_its_decoder_turns_it_whatever_its_exif_says(orientation, tmp_path):
    stored, exif = turned(FACE, orientation)
    entry = b"\x01\x12\0\3\0\0\0\1\0"  # the EXIF orientation, up to its value
    data = heic(stored, exif=exif, quality=95)
    assert data.count(entry + bytes([orientation])) == 1
    stale = entry + bytes([1 if orientation > 4 else 6])
    (path := tmp_path / "a.heic").write_bytes(data.replace(entry + bytes([orientation]), stale))
    assert difference(read_image(path).grey, FACE) < 2.5
    assert read_stored(path)[:2] == (stored.shape[::-1], orientation)


@pytest.mark.parametrize("format_name", ["JPEG", "WebP", "TIFF"])
def test_an_orientation_in_xmp_alone_is_ignored_as_browsers_do(format_name):
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    options = {"tiffinfo": {700: xmp}} if format_name == "TIFF" else {"xmp": xmp, "quality": 95}
    data = saved(RGB, format_name, **options)
    assert difference(read_image(data).grey, FACE) < 2.5
    assert difference(read_colour(data), RGB) < 2.5


@pytest.mark.parametrize("format_name", ["GIF", "PNG", "WebP", "TIFF"])
def test_the_first_frame_of_several_is_read_with_one_notice_for_many(format_name, tmp_path):
    more = {"save_all": True, "append_images": [Image.new("L", (92, 112))], "lossless": True}
    for number in range(12):
        (tmp_path / f"ada_{number}").write_bytes(saved(FACE, format_name, **more))
    np.testing.assert_array_equal(
        read_image(tmp_path / "ada_0", max_side=50).sharper(999).grey, FACE
    )
    with pytest.warns(Notice, match="12 files were read only to their first frame") as notices:
        load_faces(tmp_path, detector="none")
    (notice,) = notices
    assert "ada_0 was read" in str(notice.message.parts[0])


def test_the_callers_image_and_array_are_left_alone():
    stored, exif = turned(RGB[..., 0], 6)
    with Image.open(io.BytesIO(saved(stored, "JPEG", "RGB", exif=exif))) as image:
        assert read_image(image, max_side=20).shape == (112, 92)
        colour = read_colour(image)
        assert (image.size, image.mode, image.getexif()[0x0112]) == ((112, 92), "RGB", 6)
    assert not colour.getexif()

    plain = Image.fromarray(RGB)
    read_colour(plain).paste((0, 0, 0), (0, 0, 92, 112))
    np.testing.assert_array_equal(plain, RGB)
    array = FACE.copy()
    assert not np.shares_memory(read_image(array).grey, array)
    assert array.flags.writeable
    assert not read_image(array).grey.flags.writeable


@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "PPM", None])
def test_max_side_shrinks_and_reports_the_scale(format_name):
    large = np.array(Image.fromarray(FACE).resize((920, 1120), Image.Resampling.BICUBIC))
    source = saved(large, format_name) if format_name else large
    picture = read_image(source, max_side=112)
    assert (picture.shape, picture.scale) == ((1120, 920), 10)
    assert difference(picture.grey, FACE) < 2.5
    assert read_colour(source, max_side=112).size == (92, 112)
    assert read_image(source, max_side=5000).scale == 1


def test_a_large_jpeg_is_never_decoded_at_full_size(monkeypatch):
    sizes, load = [], JpegImagePlugin.JpegImageFile.load
    monkeypatch.setattr(
        JpegImagePlugin.JpegImageFile, "load", lambda self: sizes.append(self.size) or load(self)
    )
    read_image(saved(np.zeros((800, 1600), np.uint8), "JPEG"), max_side=200)
    assert set(sizes) == {(200, 100)}


def jpeg_claiming(width, height):
    data = bytearray(saved(FACE, "JPEG"))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    return bytes(data)


def png_claiming(width, height):
    data = bytearray(saved(FACE, "PNG"))
    struct.pack_into(">II", data, 16, width, height)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


def patched(format_name, layout, offset, *values):
    data = bytearray(saved(FACE, format_name))
    struct.pack_into(layout, data, offset, *values)
    return bytes(data)


def test_a_200_megapixel_jpeg_is_read_without_raising_pillows_limit():
    limit = Image.MAX_IMAGE_PIXELS
    assert read_image(jpeg_claiming(16_320, 12_240), max_side=500).shape == (12_240, 16_320)
    assert Image.MAX_IMAGE_PIXELS == limit < 16_320 * 12_240


@pytest.mark.parametrize(
    "data",
    [
        jpeg_claiming(60_000, 60_000),
        png_claiming(16_000, 16_000),
        png_claiming(1, 100_000_000),
        patched("BMP", "<ii", 18, 50_000, 50_000),
        patched("GIF", "<HH", 6, 65_535, 65_535),
        b"P5 1000000 1000000 255 ",
    ],
    ids=["jpeg", "png", "thin png", "bmp", "gif", "pgm"],
)
def test_a_huge_size_is_refused_from_the_header(data):
    with pytest.raises(ImageError, match=r"too large.*250 megapixels"):
        read_image(data)


def test_a_cut_off_file_is_refused():
    for form, make in (LOSSLESS | LOSSY).items():
        if form != "heic" or find_spec("pillow_heif"):
            data = make()
            with pytest.raises(ImageError, match=rf"^{form} .*cut.off"):
                read_image(data[: len(data) * 2 // 5], caption=form)


JPEG_FORMS = [{}, {"progressive": True}, {"restart_marker_blocks": 2}]
COLOURED = np.dstack([FACE, orl_face(2, 1), orl_face(3, 1)])


@pytest.mark.parametrize("options", JPEG_FORMS, ids=str)
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(options):
    whole = saved(COLOURED, "JPEG", **options)
    for ending in (b"", b"\xff", b"\0\0SEFH a phone's trailer \xff\xc0\0\1"):
        np.testing.assert_array_equal(read_colour(whole[:-2] + ending), read_colour(whole))


@pytest.mark.parametrize("options", JPEG_FORMS, ids=str)
def test_a_jpeg_that_lacks_more_is_refused_even_if_cut_at_a_marker(options):
    whole = saved(COLOURED, "JPEG", **options)
    markers = [at for each in re.finditer(rb"\xff[^\0]", whole[:-2]) for at in each.span()]
    for length in [*markers[2:], *range(len(whole) - 16, 0, -97)]:
        with pytest.raises(ImageError, match=r"cut.off"):
            read_image(whole[:length], max_side=14)


def test_no_setting_of_pillows_is_changed():
    read_image(saved(FACE, "PNG"))
    assert PngImagePlugin.MAX_TEXT_CHUNK == ImageFile.SAFEBLOCK
    assert not ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"BMW owners, 2024", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (saved(FACE, "ICO"), "not an image"),
        (b"<!DOCTYPE html><title>404</title>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (pgm(FACE).replace(b"\n", b"\r\n"), "CRLF"),
        (pgm(FACE // 8).replace(b"\n", b"\r\n"), "CRLF"),
        (pgm(FACE, 65_535).replace(b"\n", b"\r\n"), "CRLF"),
        (pgm(FACE, header="P5 90 112 {}\n"), "header says"),
        (b"P5 0 5 255\n", "damaged"),
        (b"P5 1 1 0\n\0", "maxval"),
        (b"P2 2 1 255\n1 x", "damaged"),
        (b"P2 1 1 255\n", "cut off"),
        (b"P2 1 1 255\n" + b"9" * 60, "damaged"),
        (saved(FACE - np.float32(128), "TIFF"), "unknown scale"),
        (saved(FACE ^ 128, "TIFF", tiffinfo={0x0153: 2}), "signed 8-bit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(data, cause, tmp_path):
    path = tmp_path / "bad.jpg"
    path.write_bytes(data)
    for read in (read_image, read_colour):
        with pytest.raises(ImageError, match=cause) as refusal:
            read(path)
        assert str(refusal.value).startswith(str(path))


def test_other_bad_sources_are_named_with_their_cause(tmp_path):
    (tmp_path / "raw.DNG").write_bytes(saved(FACE, "TIFF"))
    for source, cause in [
        (tmp_path / "gone.png", "gone.png does not exist"),
        (tmp_path, "is a folder"),
        (tmp_path / "raw.DNG", "export it as JPEG"),
        ("a\0b", r"a\\x00b does not exist"),
        (Path("https://example.org/a.jpg"), "is a web address"),
        ("https://example.org/a.mp4", "is a web address"),
        (tmp_path / "gone.mp4", "does not exist"),
        (None, "NoneType"),
        (Image.new("L", (0, 0)), "no pixels"),
    ]:
        with pytest.raises(ImageError, match=cause):
            read_image(source)
    with pytest.raises(ImageError, match=r"^frame 3 .*float64.*NaN"):
        read_image(np.full((2, 2), np.nan), caption="frame 3")


def test_without_the_heic_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImageError, match=r"eigenfaces\[heic\]"):
        read_image(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


def test_a_video_is_called_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my clip.MP4").write_bytes(b"\0\0\0\x18ftypisom" + bytes(99))
    with pytest.raises(ImageError, match="is a video") as refusal:
        read_image("my clip.MP4")
    assert refusal.value.command == "eigenfaces watch 'my clip.MP4'"


def test_pillow_alone_misreads_the_files_that_are_checked_or_scaled():
    """When this fails, Pillow has learnt, and a check of ours can go."""
    shifted = pgm(FACE, header="P5 92 112 {}\r\n")
    for data in (shifted, saved(WIDE, "PNG"), deep_colour(".png", 10)):
        assert difference(Image.open(io.BytesIO(data)).convert("L"), FACE) > 5


def test_threads_read_the_same_pixels():
    files = [make() for make in LOSSLESS.values()] * 4
    with ThreadPoolExecutor(8) as pool:
        assert all(np.array_equal(picture.grey, FACE) for picture in pool.map(read_image, files))


@pytest.mark.skipif("EIGENFACES_DATA" not in os.environ, reason="EIGENFACES_DATA is not set")
def test_pngsuite_agrees_with_opencv():
    suite = Path(os.environ["EIGENFACES_DATA"], "formats", "pngsuite")
    paths = [path for path in suite.glob("*.png") if not path.name.startswith("x")]
    assert paths
    for path in paths:
        expected = cv2.imread(str(path), cv2.IMREAD_COLOR)[..., ::-1]
        assert difference(read_colour(path), expected) < 1, path.name

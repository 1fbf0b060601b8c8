import warnings

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PIL import Image, features

from eigenfaces import Notice
from eigenfaces.plots import boxes, direction, fonts, text
from eigenfaces.plots.style import Sheet, look, png

SCRIPTS = ["张伟", "さくら", "김민준", "محمد علي", "عائشہ", "שרה", "प्रिया", "สมชาย", "Zoë Nguyễn"]


@pytest.fixture(autouse=True)
def fresh_lookups():
    caches = fonts._font_for, fonts._report_missing_font, direction._report_unshaped, boxes._tag
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def ink(name):
    image = boxes.draw_boxes(Image.new("RGB", (600, 300)), [((150, 0, 300, 200), name, True)])
    return np.array(image)[200:, :, 0] > 128


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_letter_drawn_is_in_its_font(name):
    runs = fonts.split_by_font(name)
    for run in runs:
        with TTFont(run.font, fontNumber=0, lazy=True) as font:
            assert set(map(ord, run.text)) <= set(font.getBestCmap())
    shown = "".join(run.text for run in runs)
    assert shown.encode("ascii", "backslashreplace") == name.encode("ascii", "backslashreplace")


@pytest.mark.filterwarnings("error:Glyph")
def test_matplotlib_misses_no_glyph():
    with look():
        sheet = Sheet.titled(12, 2, " ".join(SCRIPTS), "a\0b\U0010fffd\udcff")
    assert png(sheet)
    assert sheet.texts[1].get_text() == r"a\x00b\U0010fffd\udcff"


def test_without_a_font_names_are_escaped_with_one_notice(monkeypatch):
    monkeypatch.setattr(fonts, "installed_fonts", tuple)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert text.literal("Zoë 张伟")["text"] == r"Zoë \u5f20\u4f1f"
        np.testing.assert_array_equal(ink("ส"), ink(r"\u0e2a"))
    [notice] = caught
    assert notice.category is Notice
    assert "install a font" in str(notice.message)


def test_an_installed_font_is_found_past_a_broken_one(monkeypatch, tmp_path):
    with TTFont(fonts.default_font()) as font:  # make one in which 张 looks like an A
        for table in font["cmap"].tables:
            if table.isUnicode():
                table.cmap[ord("张")] = "A"
        font.save(tmp_path / "made.ttf")
    (tmp_path / "broken.ttf").write_bytes(b"not a font")
    files = [str(tmp_path / name) for name in ("broken.ttf", "gone.ttf", "made.ttf")]
    monkeypatch.setattr(fonts, "installed_fonts", lambda: files)
    np.testing.assert_array_equal(ink("张"), ink("A"))


@pytest.mark.parametrize("raqm", [True, False])
def test_hebrew_runs_leftwards_on_a_photo(raqm, monkeypatch):
    if raqm and not features.check("raqm"):
        pytest.skip("this Pillow cannot shape text")
    if not raqm:
        monkeypatch.setattr(boxes.ImageFont.core, "HAVE_RAQM", False)
        monkeypatch.setattr(boxes, "_font", boxes._font.__wrapped__)
        monkeypatch.setattr(features, "check", lambda feature: False)
    letters = ink("לאאא")  # only the first, lamed, rises above the others
    columns = np.flatnonzero(letters.any(axis=0))
    tallest = np.flatnonzero(letters[letters.any(axis=1)][0])
    assert tallest.min() > columns.mean()


@pytest.mark.parametrize(
    ("logical", "seen"),
    [
        ("Ada (2)", "Ada (2)"),
        ("אבג דה", "הד גבא"),
        ("אבג (12)", "(12) גבא"),
        ("Seen as אב גד", "Seen as דג בא"),
        ("אב Ada King", "Ada King בא"),
        ("אָב", "באָ"),
    ],
)
def test_an_older_matplotlib_is_given_letters_in_the_order_seen(logical, seen, monkeypatch):
    monkeypatch.setattr(text, "_CAN_SHAPE", False)
    assert text.literal(logical)["text"] == seen


def test_unjoined_letters_come_with_a_notice():
    with pytest.warns(Notice, match="unjoined; to join them, install a shaper"):
        direction.without_shaping("محمد", "a shaper")


def test_a_space_stays_between_runs_that_change_places(monkeypatch):
    monkeypatch.setattr(features, "check", lambda feature: True)
    runs = [fonts.Run("אב", "one font"), fonts.Run(" 2", "another")]
    monkeypatch.setattr(boxes, "split_by_font", lambda _: runs)
    assert [run.text for run in boxes._as_drawn("אב 2")] == ["2", " ", "אב"]


def test_a_long_name_fits_and_keeps_both_ends():
    with look():
        sheet = Sheet.titled(4, 2, "", "")
        label = sheet.label(0, 1, "Ada " + "W" * 300 + " 42", width=2)
    assert label.get_window_extent().width <= 2 * sheet.dpi
    assert label.get_text().startswith("Ada W")
    assert label.get_text().endswith(" 42")

"""Each file is written by NumPy, SciPy, h5py or plain text, and must give back the same faces."""

import io
import pickle
import sys
import tracemalloc
import zipfile

import h5py
import numpy as np
import pytest
from helpers import orl_face, orl_path
from PIL import Image
from scipy.io import savemat

import eigenfaces
from eigenfaces.errors import InputError, collecting_notices

PHOTOS = [(person, photo) for person in range(1, 26) for photo in (1, 2)]
NUMBERS = np.array([person for person, _ in PHOTOS])
AS_TEXT = [str(number) for number in NUMBERS]
NAMES = [f"Zoë {number}" for number in NUMBERS]


def shrunk(width, height):
    faces = (Image.fromarray(orl_face(*photo)).resize((width, height)) for photo in PHOTOS)
    return np.array([np.array(face) for face in faces])


SQUARE, TALL = shrunk(24, 24), shrunk(23, 28)
ROWS = SQUARE.reshape(50, -1)  # 50 is one more than a square, which invites a misreading


def by_columns(images):
    return np.array([image.ravel(order="F") for image in images])


def assert_reads(source, images=SQUARE, names=AS_TEXT, **options):
    faces = eigenfaces.load_faces(source, **options)
    np.testing.assert_array_equal(faces.images, images)
    assert list(faces.labels) == names


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    with open(name, "w", encoding=encoding) as file:
        file.write(text)
    return name


FORMS = {
    "stack": SQUARE,
    "stack, faces last": SQUARE.transpose(1, 2, 0),
    "RGB stack": np.repeat(SQUARE[..., None], 3, axis=3),
    "channels first": SQUARE[:, None],
    "rows": ROWS,
    "columns": ROWS.T,
    "rows, by columns": by_columns(SQUARE),
    "columns, by columns": by_columns(SQUARE).T,
    "0..1": ROWS / 255,
    "doubles": ROWS.astype(float),
}


@pytest.mark.parametrize("save", ["f.npz", "f.mat"])
@pytest.mark.parametrize("form", FORMS)
def test_faces_come_out_upright_however_they_lie(form, save):
    variables = {"fea": FORMS[form], "gnd": NUMBERS[:, None] * 1.0, "mean": ROWS.mean(axis=0)}
    np.savez(save, **variables) if save == "f.npz" else savemat(save, variables)
    assert_reads(save)


def test_faces_in_half_precision_come_out_upright():
    large = shrunk(64, 64)  # so that a sum over the pixels is too much for float16
    np.save("f.npy", by_columns(large).astype(np.float16))
    assert_reads("f.npy", large, labels=NUMBERS)


@pytest.mark.parametrize("rows", [TALL.reshape(50, -1), by_columns(TALL)], ids=["C", "Fortran"])
def test_faces_that_are_not_square_need_a_size_and_the_error_suggests_it(rows):
    np.save("f.npy", rows)
    with pytest.raises(InputError, match="not square; give their size, perhaps 23x28"):
        eigenfaces.load_faces("f.npy", labels=NUMBERS)
    with pytest.raises(InputError, match="lie on their sides; give the size 23x28"):
        eigenfaces.load_faces("f.npy", labels=NUMBERS, shape=(23, 28))
    faces = eigenfaces.load_faces("f.npy", labels=NUMBERS, shape=(28, 23))
    np.testing.assert_array_equal(faces.images, TALL)


def test_tall_faces_with_a_label_column_are_not_taken_for_small_square_ones_with_a_label_row():
    np.save("f.npy", np.c_[NUMBERS, TALL.reshape(50, -1)])
    with pytest.raises(InputError, match="perhaps 23x28"):
        eigenfaces.load_faces("f.npy")
    assert_reads("f.npy", TALL, shape=(28, 23))


def test_where_the_pixels_do_not_tell_the_format_decides_and_the_user_overrules():
    noise = np.random.default_rng(0).integers(0, 256, (50, 12, 12), np.uint8)
    savemat("f.mat", {"X": by_columns(noise), "y": NUMBERS})
    np.savez("f.npz", X=by_columns(noise), y=NUMBERS)
    assert_reads("f.mat", noise)
    assert_reads("f.npz", noise.swapaxes(1, 2))
    assert_reads("f.npz", noise, pixel_order="columns")


def test_a_notice_says_how_the_faces_were_read():
    rows = by_columns(SQUARE)
    savemat("f.mat", {"fea": rows, "gnd": NUMBERS})
    with collecting_notices() as notices:
        faces = eigenfaces.load_faces("f.mat")
    assert [str(notice) for notice in notices] == [
        "read f.mat:fea as 50 faces of 24x24 in rows, flattened by columns, labelled by gnd"
    ]
    np.testing.assert_array_equal(faces.images, SQUARE)


def test_matlab_structs_cells_and_padded_text_are_read():
    cells = np.fromiter(SQUARE, object)
    savemat("f.mat", {"data": {"faces": cells, "names": np.array(NAMES, object)}})
    savemat("g.mat", {"faces": cells, "names": np.array([name.ljust(9) for name in NAMES])})
    assert_reads("f.mat", names=NAMES)
    assert_reads("g.mat", names=NAMES)


def matlab_73(fill):
    with h5py.File("f.mat", "w", userblock_size=512) as file:
        fill(file)
    with open("f.mat", "rb+") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return "f.mat"


def test_matlab_73_is_read_with_its_reversed_axes_and_cells_of_text(monkeypatch):
    def fill(file):
        file["faces"] = SQUARE.transpose(1, 2, 0).T
        cells = file.create_dataset("names", (1, 50), h5py.ref_dtype)
        for at, name in enumerate(NAMES):
            text = file.create_dataset(f"#refs#/{at}", data=np.uint16([[ord(c)] for c in name]))
            text.attrs["MATLAB_class"] = np.bytes_("char")
            cells[0, at] = text.ref

    assert_reads(matlab_73(fill), names=NAMES)
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match=r"needs the extra eigenfaces\[matlab\]"):
        eigenfaces.load_faces("f.mat")


def test_several_matrices_are_named_and_each_finds_its_own_labels():
    np.savez("f.npz", X_train=ROWS[:25], y_train=NUMBERS[:25], Xb=ROWS[25:], y_b=NUMBERS[25:])
    with pytest.raises(InputError, match=r"holds X_train \(25x576\), .*Xb .* as in f.npz:X_train"):
        eigenfaces.load_faces("f.npz")
    assert_reads("f.npz:X_train", SQUARE[:25], AS_TEXT[:25])
    with pytest.raises(InputError, match="could be y_train or y_b"):
        eigenfaces.load_faces("f.npz:Xb")
    faces = eigenfaces.load_faces("f.npz:Xb", labels="y_b")
    assert list(faces.labels) == AS_TEXT[25:]


PIXEL_HEADINGS = [f"pixel{at}" for at in range(576)]
LABEL_FIRST, LABEL_LAST = np.c_[NUMBERS, ROWS], np.c_[ROWS, NUMBERS]
TABLES = {
    "label first": lines(LABEL_FIRST),
    "label last": lines(LABEL_LAST),
    "0..1, label last": lines(np.c_[ROWS / 255, NUMBERS]),
    "savetxt": lines(np.char.mod("%.18e", LABEL_FIRST), " "),
    "decimal commas": lines(np.c_[NUMBERS, ROWS / 255], ";").replace(".", ","),
    "header and title": "Faces\n\n" + lines([["label", *PIXEL_HEADINGS], *LABEL_FIRST]),
    "pandas": lines([["", *range(576), "target"], *np.c_[range(50), LABEL_LAST]]),
    "pandas, unnamed": lines([range(577), *LABEL_LAST]),
    "R": lines([[*PIXEL_HEADINGS, "who"], *np.c_[range(1, 51), LABEL_LAST]]),
    "columns in another order": lines(np.c_[["y", *PIXEL_HEADINGS], LABEL_FIRST.T].T[:, ::-1]),
    "in columns": lines(LABEL_FIRST.T),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_of_pixels_gives_its_faces_and_labels(table):
    assert_reads(write("f.csv", TABLES[table]))


def test_names_in_a_table_stay_text():
    names = ["007", "7", "Smith, Bob", *NAMES[3:]]
    quoted = [f'"{name}"' for name in names]
    assert_reads(write("f.csv", lines(np.c_[ROWS, quoted]), "utf-16"), names=names)
    assert_reads(write("f.csv", lines([NAMES, *ROWS.T], "\t")), names=NAMES)


@pytest.mark.parametrize(
    ("line", "spoil", "message"),
    [
        (3, lambda cells: cells[:-1], "line 4: it has 576 cells, where line 1 has 577"),
        (0, lambda cells: cells[:100], "line 2: it has 577 cells, where line 1 has 100"),
        (0, lambda cells: [*cells[:9], "?", *cells[10:]], r'line 1: "\?" is not a number'),
        (5, lambda cells: [*cells[:9], "", *cells[10:]], 'line 6: "" is not a number'),
        (5, lambda cells: [*cells[:9], "nan", *cells[10:]], "holds NaN"),
        (5, lambda cells: [*cells[:-1], "n/a"], 'line 6: "n/a" is not a number'),
        (7, lambda cells: [*cells[:9], -9999, *cells[10:]], "values from -9999"),
    ],
)
def test_a_spoilt_line_is_pointed_out(line, spoil, message):
    rows = LABEL_FIRST.tolist()
    rows[line] = spoil(rows[line])
    with pytest.raises(InputError, match=message):
        eigenfaces.load_faces(write("f.csv", lines(rows)))


def test_a_stray_quote_in_a_very_long_line_is_pointed_out():
    rows = np.full((3, 200 * 200), 100).tolist()  # more than `csv` allows in one quoted cell
    rows[1][5] = '"100'
    with pytest.raises(InputError, match=r"line 2: its quotes do not pair up"):
        eigenfaces.load_faces(write("f.csv", lines(rows)), labels=["a", "b", "c"])


def test_a_first_face_that_is_broken_over_two_lines_is_no_title():
    text = lines(np.c_[['"Ada\nKing"', *NAMES[1:]], ROWS])
    with pytest.raises(InputError, match="line 1: its quotes do not pair up"):
        eigenfaces.load_faces(write("f.csv", text))


def test_a_table_whose_columns_are_half_words_is_refused():
    with pytest.raises(InputError, match="no column of numbers"):
        eigenfaces.load_faces(write("f.csv", lines([ROWS[0], ["NA"] * ROWS.shape[1]])))


def test_a_last_column_of_names_needs_no_heading():
    header = [f"pixel{at}" for at in range(ROWS.shape[1])]
    rows = [[*row, name, "indoors"] for row, name in zip(ROWS, NAMES, strict=True)]
    assert_reads(write("f.csv", lines([header, *rows])), names=NAMES, labels=str(len(header) + 1))


def test_the_user_says_which_end_is_the_label_if_the_values_do_not():
    table = np.random.default_rng(0).integers(0, 256, (30, 65))
    with pytest.raises(InputError, match="the first or the last"):
        eigenfaces.load_faces(write("f.csv", lines(table)))
    faces = eigenfaces.load_faces("f.csv", labels="last")
    np.testing.assert_array_equal(faces.matrix.T, table[:, :-1])
    assert list(faces.labels) == list(map(str, table[:, -1]))


def test_a_list_of_photos_with_many_numbers_is_still_a_list():
    header = ["path", "name", *(f"x{at}" for at in range(136))]
    rows = [[orl_path(1, photo), "Ada", *range(136)] for photo in (1, 2)]
    assert eigenfaces.load_faces(write("f.csv", lines([header, *rows]))).shape == (112, 92)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (lines(zip(NAMES, strict=True)), NAMES),
        (lines([NAMES]), NAMES),
        (lines([NUMBERS], " "), AS_TEXT),
        ("Who they are\nName\n" + lines(zip(NAMES, strict=True)), NAMES),
        ("0\n" + lines(zip(NUMBERS * 1.0, strict=True)), None),
        ("sitter\n" + lines(zip(NUMBERS * 1.0, strict=True)), AS_TEXT),
        ("id;subject\n" + lines(enumerate(NAMES), ";"), NAMES),
        (",0\n" + lines(enumerate(NAMES)), NAMES),
        (",0\n" + lines(enumerate(NUMBERS)), AS_TEXT),
        ("0\n" + "\n".join(NAMES), NAMES),
        ('"","x"\n' + "".join(f'"{at}","{name}"\n' for at, name in enumerate(NAMES, 1)), NAMES),
        ('"x"\n' + "".join(f'"{name}"\n' for name in NAMES), NAMES),
        ("".join(f"King, {name}\n" for name in NAMES), [f"King, {name}" for name in NAMES]),
        ("Full name\n" + "\n".join(NAMES), NAMES),
        ("first name,surname\n" + lines(("Zoë", number) for number in NUMBERS), NAMES),
        (lines(((f"img{at}.pgm", who) for at, who in enumerate(NUMBERS)), " "), AS_TEXT),
        (lines(((who, f"img{at}.pgm") for at, who in enumerate(NUMBERS)), " "), AS_TEXT),
        (lines(((f"img{at}", who) for at, who in enumerate(NAMES)), ", "), NAMES),
        ("name,label\n" + lines((f"img{at}", who) for at, who in enumerate(NAMES)), NAMES),
        ("# who is who\n" + "\n".join(NAMES), NAMES),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_labels_come_from_a_text_file(text, expected):
    np.save("f.npy", ROWS)
    if expected is None:
        with pytest.raises(InputError, match=r"50 faces need a label each, but l\.txt has 51"):
            eigenfaces.load_faces("f.npy", labels=write("l.txt", text))
    else:
        faces = eigenfaces.load_faces("f.npy", labels=write("l.txt", text))
        assert list(faces.labels) == expected


@pytest.mark.parametrize("line", ["img{0}.pgm", "my photos/{0}.pgm {1}"])
def test_the_names_of_files_are_not_taken_for_people(line):
    np.save("f.npy", ROWS)
    text = "\n".join(line.format(at, who) for at, who in enumerate(NUMBERS))
    with pytest.raises(InputError, match=r"l\.txt names files"):
        eigenfaces.load_faces("f.npy", labels=write("l.txt", text))


def test_missing_labels_are_asked_for():
    np.save("f.npy", ROWS)
    with pytest.raises(InputError, match=r"50 faces need a label each, .* a file of labels"):
        eigenfaces.load_faces("f.npy")
    with pytest.raises(InputError, match="label 3 is missing"):
        eigenfaces.load_faces("f.npy", labels=np.where(np.arange(50) == 2, np.nan, NUMBERS))


def test_nothing_is_unpickled(monkeypatch):
    np.savez("f.npz", X=ROWS, y=np.array(NAMES, object))
    monkeypatch.setattr(pickle, "load", pytest.fail)
    with pytest.raises(InputError, match=r"y is pickled, .*astype\(str\)"):
        eigenfaces.load_faces("f.npz")


@pytest.mark.parametrize("name", ["f.npy", "f.npz", "f.mat", "f.mat, v7.3"])
def test_a_huge_claim_is_refused_before_memory_is_taken(name):
    header, shape = io.BytesIO(), (30_000, 10_000)
    claim = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, claim)
    with open("f.npy", "wb") as file, zipfile.ZipFile("f.npz", "w") as archive:
        file.write(header.getvalue())
        archive.writestr("X.npy", header.getvalue())
    savemat(small := io.BytesIO(), {"X": ROWS})
    with open("f.mat", "wb") as file:
        file.write(small.getvalue().replace(*(np.int32(s).tobytes() for s in (ROWS.shape, shape))))
    if name.endswith("v7.3"):
        name = matlab_73(lambda file: file.create_dataset("X", shape, "u1", chunks=True))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"claims to hold [0-9,]+ bytes"):
            eigenfaces.load_faces(name)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["f.npy", "f.npz", "f.mat"])
def test_a_file_that_is_cut_off_is_called_damaged(name, tmp_path):
    np.save("f.npy", ROWS), np.savez("f.npz", X=ROWS), savemat("f.mat", {"X": ROWS})
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:9000])
    with pytest.raises(InputError, match=f"{name}.* is damaged"):
        eigenfaces.load_faces(name, labels=NUMBERS)

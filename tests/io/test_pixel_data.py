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
NO_BREAK = [name.replace(" ", "\N{NO-BREAK SPACE}") for name in NAMES]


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
    "0..1": ROWS / 255,
    "doubles": ROWS.astype(float),
}


@pytest.mark.parametrize("save", ["f.npz", "f.mat"])
@pytest.mark.parametrize("form", FORMS)
def test_the_shape_and_the_labels_show_how_the_faces_lie(form, save):
    variables = {"fea": FORMS[form], "gnd": NUMBERS[:, None] * 1.0, "mean": ROWS.mean(axis=0)}
    np.savez(save, **variables) if save == "f.npz" else savemat(save, variables)
    assert_reads(save, pixel_order="rows")


def test_faces_that_are_not_square_need_a_size():
    np.save("f.npy", np.c_[NUMBERS, TALL.reshape(50, -1)])  # not 645 faces of 7 x 7 and a label
    with pytest.raises(InputError, match="give their size"):
        eigenfaces.load_faces("f.npy", labels="first")
    assert_reads("f.npy", TALL, shape=(28, 23), labels="first")


def test_an_order_that_would_scramble_the_faces_is_asked_about():
    np.save("f.npy", by_columns(TALL))
    with pytest.raises(InputError, match="scrambled") as refusal:
        eigenfaces.load_faces("f.npy", labels=NUMBERS, shape=(28, 23))
    assert refusal.value.command == "--pixel-order columns"
    assert_reads("f.npy", TALL, labels=NUMBERS, shape=(28, 23), pixel_order="columns")


def test_the_format_gives_the_order_of_the_pixels_and_the_user_overrules():
    savemat("f.mat", {"X": by_columns(SQUARE), "y": NUMBERS})
    np.savez("f.npz", X=by_columns(SQUARE), y=NUMBERS)
    assert_reads("f.mat")
    savemat("g.mat", {"X": ROWS, "y": NUMBERS})
    for source, order in [("f.npz", "columns"), ("g.mat", "rows")]:
        with pytest.raises(InputError, match="lie on their sides") as refusal:
            eigenfaces.load_faces(source)
        assert refusal.value.command == f"--pixel-order {order}"
        assert_reads(source, pixel_order=order)
    assert_reads("f.npz", SQUARE.swapaxes(1, 2), pixel_order="rows")


def test_the_axis_of_a_square_matrix_is_not_guessed():
    np.save("f.npy", ROWS[:49, :49])
    with pytest.raises(InputError, match="the rows or the columns"):
        eigenfaces.load_faces("f.npy", labels=NUMBERS[:49])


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


def test_a_copy_of_the_faces_is_no_list_of_labels():
    np.savez("f.npz", noisy_a=ROWS, noisy_b=ROWS, y=NUMBERS)
    assert_reads("f.npz:noisy_a")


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
    "header and title": "Faces\n\n" + lines([["label", *PIXEL_HEADINGS], *LABEL_FIRST]),
    "pandas": lines([["", *range(576), "target"], *np.c_[range(50), LABEL_LAST]]),
    "row numbers": lines([["id", "y", *PIXEL_HEADINGS], *np.c_[range(1, 51), LABEL_FIRST]]),
    "R": lines([[*PIXEL_HEADINGS, "who"], *np.c_[range(1, 51), LABEL_LAST]]),
    "columns in another order": lines(np.c_[["y", *PIXEL_HEADINGS], LABEL_FIRST.T].T[:, ::-1]),
}
BARE_TABLES = {
    "0..1": (lines(np.c_[ROWS / 255, NUMBERS]), "last"),
    "decimal commas": (lines(np.c_[NUMBERS, ROWS / 255], ";").replace(".", ","), "first"),
    "label first": (lines(LABEL_FIRST), "first"),
    "title": ("Faces,2024\n" + lines(LABEL_FIRST), "first"),
    "label last": (lines(LABEL_LAST), "last"),
    "savetxt": (lines(np.char.mod("%.18e", LABEL_FIRST), " "), "first"),
    "pandas": (lines([range(577), *LABEL_LAST]), "last"),
    "in columns": (lines(LABEL_FIRST.T), "first"),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_of_pixels_gives_its_faces_and_labels(table):
    assert_reads(write("f.csv", TABLES[table]))


@pytest.mark.parametrize("table", BARE_TABLES)
def test_the_user_says_which_end_of_a_bare_table_is_the_label(table):
    text, end = BARE_TABLES[table]
    with pytest.raises(InputError, match="the first or the last"):
        eigenfaces.load_faces(write("f.csv", text))
    assert_reads("f.csv", labels=end)


def test_a_first_row_that_may_be_a_header_is_settled_by_naming_the_labels():
    write("f.csv", lines([["sitter", *ROWS[0]], *np.c_[NAMES, ROWS]]))
    with pytest.raises(InputError, match="a header or the first record") as refusal:
        eigenfaces.load_faces("f.csv")
    assert (refusal.value.command, *refusal.value.or_else) == ("--labels 1", "--labels sitter")
    assert eigenfaces.load_faces("f.csv", labels="1").labels == ["sitter", *NAMES]
    write("f.csv", lines([["sitter", *range(1, 577)], *np.c_[NAMES, ROWS]]))
    assert_reads("f.csv", names=NAMES, labels="sitter")
    assert_reads(write("f.csv", lines([["y", *PIXEL_HEADINGS], *LABEL_FIRST])), labels="1")


def test_names_in_a_table_stay_text():
    names = [*NAMES[:-3], "007", "7", "Smith, Bob"]
    quoted = [f'"{name}"' for name in names]
    assert_reads(write("f.csv", lines(np.c_[ROWS, quoted]), "utf-16"), names=names)
    assert_reads(write("f.csv", lines([NAMES, *ROWS.T], "\t")), names=NAMES)


@pytest.mark.parametrize(
    ("line", "spoil", "message"),
    [
        (3, lambda cells: cells[:-1], "line 4: the empty cell in column 577"),
        (0, lambda cells: cells[:100], "line 1: the empty cell in column 101"),
        (0, lambda cells: [*cells[:9], "?", *cells[10:]], r'line 1: "\?" in column 10'),
        (5, lambda cells: [*cells[:9], "nan", *cells[10:]], 'line 6: "nan" in column 10'),
        (7, lambda cells: [*cells[:9], -9999, *cells[10:]], "values from -9999"),
    ],
)
def test_a_spoilt_line_is_pointed_out(line, spoil, message):
    rows = LABEL_FIRST.tolist()
    rows[line] = spoil(rows[line])
    with pytest.raises(InputError, match=message):
        eigenfaces.load_faces(write("f.csv", lines(rows)), labels="first")


def test_a_stray_quote_in_a_very_long_line_is_pointed_out():
    rows = np.full((3, 200 * 200), 100).tolist()  # more than `csv` allows in one quoted cell
    rows[1][5] = '"100'
    with pytest.raises(InputError, match=r"line 2: its quotes do not pair up"):
        eigenfaces.load_faces(write("f.csv", lines(rows)), labels=["a", "b", "c"])


def test_a_first_face_that_is_broken_over_two_lines_is_no_title():
    text = lines(np.c_[['"Ada\nKing"', *NAMES[1:]], ROWS])
    with pytest.raises(InputError, match="line 1: its quotes do not pair up"):
        eigenfaces.load_faces(write("f.csv", text))


def test_a_last_column_of_names_needs_no_heading():
    header = [f"pixel{at}" for at in range(ROWS.shape[1])]
    rows = [[*row, name, "indoors"] for row, name in zip(ROWS, NAMES, strict=True)]
    assert_reads(write("f.csv", lines([header, *rows])), names=NAMES, labels=str(len(header) + 1))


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
        (lines([NO_BREAK], " "), NO_BREAK),
        (lines(((f"{at}.pgm", who) for at, who in enumerate(NO_BREAK)), " "), NO_BREAK),
        ("Who they are\nName\n" + lines(zip(NAMES, strict=True)), NAMES),
        ("0\n" + lines(zip(NUMBERS * 1.0, strict=True)), None),
        ("sitter\n" + lines(zip(NUMBERS * 1.0, strict=True)), AS_TEXT),
        ("\n".join(["ctl", "ctl", *AS_TEXT[2:]]), ["ctl", "ctl", *AS_TEXT[2:]]),
        ("id;subject\n" + lines(enumerate(NAMES), ";"), NAMES),
        (",0\n" + lines(enumerate(NAMES)), NAMES),
        (",0\n" + lines(enumerate(NUMBERS)), AS_TEXT),
        ('"","x"\n' + "".join(f'"{at}","{name}"\n' for at, name in enumerate(NAMES, 1)), NAMES),
        ("".join(f"King, {name}\n" for name in NAMES), [f"King, {name}" for name in NAMES]),
        ("Full name\n" + "\n".join(NAMES), NAMES),
        ("first name,surname\n" + lines(("Zoë", number) for number in NUMBERS), NAMES),
        (lines(((f"img{at}.pgm", who) for at, who in enumerate(NUMBERS)), " "), AS_TEXT),
        (lines(((who, f"img{at}.pgm") for at, who in enumerate(NUMBERS)), " "), AS_TEXT),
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


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("x\n" + "\n".join(NAMES), "l.txt has 51; .*FILE:HEADING", "x"),
        ("0\n" + "\n".join(NAMES), "l.txt has 51; .*FILE:HEADING", "0"),
        (lines((f"img{at}", who) for at, who in enumerate(NAMES)), "l.txt:1 or l.txt:2", "2"),
    ],
    ids=["R", "pandas", "two columns"],
)
def test_a_doubtful_file_of_labels_is_settled_by_naming_its_column(text, message, column):
    np.save("f.npy", ROWS)
    with pytest.raises(InputError, match=message):
        eigenfaces.load_faces("f.npy", labels=write("l.txt", text))
    assert_reads("f.npy", names=NAMES, labels=f"l.txt:{column}")


@pytest.mark.parametrize("header", ["", "id,name\n", "id,sitter\n"])
def test_ids_beside_an_empty_column_of_names_are_not_people(header):
    np.save("f.npy", ROWS)
    text = header + lines((at, "") for at in range(50))
    with pytest.raises(InputError, match=r"label 1 is missing|line 1: 0 has no name beside it"):
        eigenfaces.load_faces("f.npy", labels=write("l.txt", text))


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

"""A matrix as people save it gives its numbers and names, or an error that gives the place."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from eigenfaces.errors import InputError
from eigenfaces.io.matrices import read_matrix, read_samples

pytestmark = pytest.mark.filterwarnings("error")

VALUES = np.array([[1.5, -2, 30], [4, 0.25, 6], [7.5, 8, -0.001]])
ROWS, COLUMNS = ["p", "q", "r"], ["a", "b", "c"]
DATES = ["10.03.1980", "1981-03-10", "3/10/82"]
PLAIN = "1.5,-2,30\n4,0.25,6\n7.5,8,-1e-3\n"


def named(header, names=ROWS, separator=","):
    lines = [f"{name},{line}" for name, line in zip(names, PLAIN.split(), strict=True)]
    return "\n".join([header, *lines, ""]).replace(",", separator)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return read_matrix(tmp_path / "table.csv", **options)

    return read


TABLES = {
    "bare": (PLAIN, [], []),
    "header": ("a,b,c\n" + PLAIN, [], COLUMNS),
    "both": (named("gene,a,b,c"), ROWS, COLUMNS),
    "savetxt": ("# a b c\n" + PLAIN.replace(",", " "), [], COLUMNS),
    "pandas": (named(",a,b,c", "012"), list("012"), COLUMNS),
    "pandas, unnamed": (named(",0,1,2", "012"), list("012"), list("012")),
    "write.csv": (named('"","a","b","c"', ['"1"', '"2"', '"3"']), list("123"), COLUMNS),
    "write.csv2": (named('"","a","b","c"', separator=";").replace(".", ","), ROWS, COLUMNS),
    "write.table": (named('"a","b","c"', ['"1"', '"2"', '"3"'], " "), list("123"), COLUMNS),
    "write.table, unquoted": (named("a,b,c", separator="\t"), ROWS, COLUMNS),
    "tabs and decimal commas": (named(",a,b,c", separator="\t").replace(".", ","), ROWS, COLUMNS),
    "numbers under an empty corner": (named(",7,3,5"), ROWS, list("735")),
    "dates": (named("day,a,b,c", DATES, ";"), DATES, COLUMNS),
    "odd names": (named("x,a,b,c", ["!Kung", "#1", "Sum"]), ["!Kung", "#1", "Sum"], COLUMNS),
    "labels that recur": (named("", "pqp"), list("pqp"), []),
    "a title with a number": ("Run,7\n\n" + named("", "pqp").lstrip(), list("pqp"), []),
    "a wide title": ("Run 7, spring, final, checked\n\n" + named("x,a,b,c"), ROWS, COLUMNS),
    "a gene called NA": (named("x,a,b,c", ["NA", "q", "r"]), ["NA", "q", "r"], COLUMNS),
    "titles": ("Run 7\n# by hand, in 2020, twice\n\n" + named("x,a,b,c"), ROWS, COLUMNS),
    "GEO": ("!Sample_id,1,2\n" * 300 + named("ID_REF,a,b,c") + "!series_end\n", ROWS, COLUMNS),
    "GCT": ("#1.2\n3\t3\n" + named("Name,a,b,c", separator="\t"), ROWS, COLUMNS),
    "margin": ("".join(f",{line},\n" for line in named("x,a,b,c").split()), ROWS, COLUMNS),
    "minus sign": (PLAIN.replace("-2", "−2"), [], []),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_gives_its_numbers_and_names(read, form):
    text, rows, columns = TABLES[form]
    matrix = read(text)
    assert_array_equal(matrix.values, VALUES)
    assert (matrix.row_names, matrix.column_names) == (rows, columns)


@pytest.mark.parametrize("shape", [(1000, 3), (12, 20_000)])
def test_lines_past_the_top_are_read_too(read, shape):
    values = np.random.default_rng(0).normal(size=shape)
    lines = ["\t".join([f"g{at}", *map(repr, row)]) for at, row in enumerate(values.tolist())]
    matrix = read("\n".join(lines), header=False)
    assert_array_equal(matrix.values, values)
    assert matrix.row_names[-1] == f"g{shape[0] - 1}"


@pytest.mark.parametrize("first", ["0,1,2", "1990,2005,2010"])
def test_if_every_cell_is_a_number_there_is_no_header_unless_the_user_says_so(read, first):
    assert read(f"{first}\n{PLAIN}").values.shape == (4, 3)
    assert read(f"{first}\n{PLAIN}", drop=["1"]).values.shape == (4, 2)
    assert read(f"{first}\n{PLAIN}", header=True).column_names == first.split(",")


@pytest.mark.parametrize(
    "text",
    [
        named("strain,0,2,24"),
        "Run 7\n" + named("id,0,2,24"),
        "Run 7, spring, final\n\n" + named("id,0,2,24"),
        "who,0,call,2,call,24\np,1.5,P,-2,P,30\nq,4,P,0.25,A,6\nr,7.5,P,8,P,-1e-3",
        named("strain,0,2,24").replace("\nq", "\nstrain,0,2,24\nq"),
    ],
)
def test_numbers_above_named_rows_are_a_header_only_if_the_user_says_so(read, text):
    with pytest.raises(InputError, match="a header or the first record") as refusal:
        read(text)
    assert (refusal.value.command, *refusal.value.or_else) == ("--header", "--no-header")
    matrix = read(text, header=True)
    assert_array_equal(matrix.values, VALUES)
    assert (matrix.row_names, matrix.column_names) == (ROWS, ["0", "2", "24"])
    assert read(text, header=False).values[0].tolist() == [0, 2, 24]


def test_the_header_that_the_user_asks_for_is_not_a_narrow_title_of_numbers(read):
    matrix = read("#1.2\n3,3\n" + named("Name,0,2,24"), header=True)
    assert (matrix.row_names, matrix.column_names) == (ROWS, ["0", "2", "24"])


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("n_exons", [(2, 5, 9), (9, 9, 9)])
def test_a_separator_within_the_cells_does_not_part_them(read, separator, n_exons):
    names = [f"{name},{';'.join(['101'] * n)}" for name, n in zip(ROWS, n_exons, strict=True)]
    assert_array_equal(read(named("gene,Start,a,b,c", names, separator)).values, VALUES)


def test_a_column_of_numbers_is_analysed_unless_it_is_dropped(read):
    text = named("id,a,b,c", "123")
    assert read(text).column_names == ["id", *COLUMNS]
    for drop in ("id", "ID", "1"):
        matrix = read(text, drop=[drop])
        assert_array_equal(matrix.values, VALUES)
        assert matrix.row_names == list("123")
    with pytest.raises(InputError, match="no column size; choose from id, a, b, c"):
        read(text, drop=["size"])


def test_a_column_is_judged_by_all_its_lines(read):
    with pytest.raises(InputError, match=r'line 2: "x" in column 2 \(b\)') as refusal:
        read("a,b\n" + "1,x\n" * 250 + "2,3\n" * 2000)
    assert refusal.value.command == "--drop b"


@pytest.mark.parametrize("people", [None, ""])
@pytest.mark.parametrize("summary", [np.sum, np.mean])
@pytest.mark.parametrize("at", [1, 5])
def test_a_line_that_sums_up_the_others_is_refused_in_any_language(read, people, summary, at):
    lines = [*named("x,a,b,c").split(), "s,2,9,1"]
    values = summary([*VALUES, [2, 9, 1]], axis=0)
    lines.insert(at, "Gesamt," + ",".join(f"{value:.2f}" for value in values))
    with pytest.raises(InputError, match=f'line {at + 1}: "Gesamt" is the total or the mean'):
        read("\n".join(lines), people=people)


@pytest.mark.parametrize(
    ("header", "gap", "row", "columns"),
    [
        ("", "", 0, [1]),
        ("", "NA", 0, [1, 2]),
        ("", "", 0, [3]),
        ("", "inf", 2, [3]),
        ("x,a,b,c", "#N/A", 0, [1, 2]),
        ("x,a,b,c", "NaN", 1, [1]),
        ("x,a,b,c", "", 2, [3]),
    ],
)
def test_a_missing_value_is_refused_with_its_place(read, header, gap, row, columns):
    lines = [line.split(",") for line in named(header).splitlines()]
    for column in columns:
        lines[row + 1][column] = gap
    with pytest.raises(InputError, match=f"line {row + 2}: .*column {columns[0] + 1}.* missing"):
        read("\n".join(map(",".join, lines)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n" + PLAIN, "line 1: it heads only 2 of 3 columns"),
        ("a\tb\n1.200\t980\n15.000\t17\n", "line 2: .* 1.200 may mark"),
        ("1,x,2\n3,4,5\n6,7,9\n", 'line 1: "x" in column 2'),
        ("a\tb\n1,234\t5\n17\t2,500\n", "line 2: .* 1,234 may mark decimals or thousands"),
        ("a;b\n1.234;5\n17;2.500\n", "line 2: .* 1.234 may mark"),
        ("a;b\n1,5;5\n1.234;2\n", "line 2: .* may mark"),
        ("a,b,c\n5%,1,2\n7%,3,5\n", r'line 2: "5%" in column 1 \(a\) is not a plain number'),
        ("a,b\n1,2\n3,x\n5,4\n", r'line 3: "x" in column 2 \(b\)'),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: it has 3 cells"),
        (",2.5,1\n3.5,4,5\n6,7,1\n", "line 1: the empty cell in column 1"),
        (named(",a,a,b\n,1,2,1"), "line 2: this is a second header"),
        (named("x,a,b,c") + "All,13.4,6.25,36\n", 'line 5: "All" is the total'),
        (named("x,a,b,c") + "All,13,6.25,12\n", 'line 5: "All" is the total'),
        ("only words\nin here\n", "fewer than two rows"),
        ("", "fewer than two rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_lists_of_text_name_the_axes_that_they_fit(tmp_path, suffix):
    path, arrays = tmp_path / f"m{suffix}", {"X": VALUES[:2], "genes": COLUMNS, "ids": ["p", "q"]}
    savemat(path, arrays) if suffix == ".mat" else np.savez(path, **arrays)
    matrix = read_matrix(path)
    assert_array_equal(matrix.values, VALUES[:2])
    assert (matrix.row_names, matrix.column_names) == (["p", "q"], COLUMNS)


def test_the_axes_of_a_square_matrix_are_not_guessed(tmp_path):
    np.savez(tmp_path / "m.npz", X=VALUES, genes=COLUMNS, rownames=ROWS)
    matrix = read_matrix(tmp_path / "m.npz")
    assert (matrix.row_names, matrix.column_names) == (ROWS, [])


def test_one_of_several_matrices_must_be_chosen(tmp_path):
    np.savez(tmp_path / "m.npz", X=VALUES, Y=-VALUES)
    with pytest.raises(InputError, match=r"several matrices.*m\.npz:X"):
        read_matrix(tmp_path / "m.npz")
    assert_array_equal(read_matrix(tmp_path / "m.npz:Y").values, -VALUES)


@pytest.mark.parametrize("order", "CF")
def test_nan_in_an_array_is_refused_with_its_place(tmp_path, order):
    np.save(tmp_path / "m.npy", np.array(np.where(VALUES == 6, np.nan, VALUES), order=order))
    with pytest.raises(InputError, match="nan in row 2, column 3"):
        read_matrix(tmp_path / "m.npy")


def test_headings_with_spaces_over_cells_parted_by_spaces_are_refused(read):
    with pytest.raises(InputError, match=r"line 1: .*5 headings for 3 columns"):
        read("sepal length  sepal width  mass\n" + PLAIN.replace(",", "  "))


@pytest.mark.parametrize("drop", ["age", "AGE", "1"])
def test_a_dropped_measurement_names_no_row(read, drop):
    text = named("age,who,a,b,c", ["31,p", "7,q", "52,r"])
    assert read(text, drop=[drop]).row_names == ROWS
    assert not read(named("age,a,b,c", ["3.5", "7", "2"]), drop=[drop]).row_names


PEOPLE = ["Ada", "Ada", "Bob"]


@pytest.mark.parametrize("heading", ["id", ""])
@pytest.mark.parametrize("ids", [ROWS, ["1.png", "2.png", "3.png"], "012", ["70", "31", "55"]])
def test_a_file_that_names_the_samples_is_read_by_their_names(tmp_path, heading, ids):
    table, sheet = tmp_path / "table.csv", tmp_path / "sheet.csv"
    sheet.write_text(f"{heading},name\n" + "".join(f"{ids[at]},{PEOPLE[at]}\n" for at in (2, 0, 1)))
    for text in (
        named(f"{heading},a,b,c", ids),
        named(f"{heading},sex,a,b,c", [f"{each},f" for each in ids]),
        *([named("sex,id,a,b,c", [f"f,{each}" for each in ids])] if heading else []),
        *([",".join(ids) + "\n" + PLAIN] if not ids[0].isdigit() else []),  # in columns
    ):
        table.write_text(text)
        assert [list(each) for each in read_samples(table, sheet).labels.values()] == [PEOPLE]


@pytest.mark.parametrize("ids", [["1.png", "2.png", "3.png"], "123"])
@pytest.mark.parametrize("text", [named(",a,b,c", "012"), "a,b,c\n" + PLAIN])
def test_samples_that_are_only_counted_take_their_labels_in_order(tmp_path, text, ids):
    table, sheet = tmp_path / "table.csv", tmp_path / "sheet.csv"
    table.write_text(text)
    sheet.write_text("id,label\n" + "".join(map("{},{}\n".format, ids, "112")))
    assert [list(each) for each in read_samples(table, sheet).labels.values()] == [list("112")]

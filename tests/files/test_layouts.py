"""A table saved in any ordinary way gives the clean one, and a broken one is refused with its place."""

import gzip
import io
import sys
from datetime import date

import pytest

from hedgerow.files import delimited, dialect, sources
from hedgerow.files.features import typed_features
from hedgerow.files.reading import Reading
from hedgerow.files.tables import read_table
from hedgerow.messages import InputError

CLEAN = "shop,y,model\nnorth,1.5,2\nsouth,2.25,\ncafé,-3,4\n"
VALUES = {"shop": ["north", "south", "café"], "y": [1.5, 2.25, -3], "model": [2, None, 4]}
HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def lines(*texts):
    return "".join(f"{text}\n" for text in texts)


def quoted(line, separator=","):
    return separator.join(f'"{cell}"' for cell in line.split(","))


def numbered(rows):
    return [f"{number},{row}" for number, row in enumerate(rows, 1)]


@pytest.fixture
def read(tmp_path):
    def run(content, header=True, **options):
        path = tmp_path / "x.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(**options), header=header)

    return run


def values(table):
    return typed_features(table, table.names).to_dict(as_series=False)


QUIET = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": lines(HEADER, 'north,"1,5",2', 'south,"2,25",', ROWS[2]),
    "separator hint": "sep=;\n" + GERMAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + lines(quoted(HEADER), *ROWS),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after the header": lines(HEADER + ",", *ROWS),
    "separator after the rows": lines(HEADER, *(row + "," for row in ROWS)),
    "separator after one row": lines(HEADER, ROWS[0] + ",", *ROWS[1:]),
    "empty rows": lines("", ",,", HEADER, "", ROWS[0], ",,", "  ", ROWS[1], " , , ", '"","",""', ROWS[2], ""),
    "empty columns": lines(*("," + line.replace(",", ",,", 1) for line in CLEAN.splitlines())),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "all quoted": lines(*map(quoted, CLEAN.splitlines())),
    "spaces around quotes": lines(*(quoted(line, " , ") for line in CLEAN.splitlines())),
    "pandas' row numbers": lines("," + HEADER, *numbered(ROWS)),
    "pandas' row numbers, twice": lines(",Unnamed: 0," + HEADER, *numbered(numbered(ROWS))),
    "R's write.csv": lines(quoted("," + HEADER), *numbered(ROWS)),
    "R's write.table": lines(*(quoted(line, " ") for line in [HEADER, *numbered(ROWS)])),
}
NOTED = {
    "title": ("Sales\n\n" + CLEAN, "starts on line 3"),
    "padded title": ("Sales,,\n,,\n" + CLEAN, "starts on line 3"),
    "title with commas": ("Sales, by shop, 2020\n" + GERMAN, "starts on line 2"),
    "export details": ("Made by,Finance\nOn,2020-01-01\n\n" + CLEAN, "starts on line 4"),
    "group names": (",actual,\n" + CLEAN, "starts on line 2"),
    "totals": (CLEAN + "Total,0.75,6\n", "totals on line 5"),
    "totals with decimal commas": (GERMAN + "Summe;0,75;6\n", "totals on line 5"),
    "joined files": (lines(HEADER, ROWS[0], HEADER, *ROWS[1:]), "comes again on line 3"),
    "R's unquoted write.table": (lines(HEADER, *numbered(ROWS)).replace(",", "\t"), "one name short"),
}
REFUSED = {
    "short row": (lines(HEADER, ROWS[0], "", "south,2"), "Line 4 .* 2 cells, .* 3 columns"),
    "short first row": (lines(HEADER, "south,2", *ROWS), "Line 2 .* 2 cells"),
    "all rows short": (lines(HEADER, "a,1", "b,2"), "Line 2 .* 2 cells"),
    "long row": (CLEAN + "west,1,5,2\n", "Line 5 .* 4 cells"),
    "long row that ends empty": (CLEAN + "west,1,5,,\n" + "east,1,,\n", "Line 6 .* 4 cells"),
    "short row among closing separators": (lines(HEADER, "a,1,2,", "b,1,2,", "c,2,"), "Line 4 .* 3 cells"),
    "unquoted decimal commas": (lines("time,y", "1,2,5", "2,3,7"), "Line 2 .* 3 cells"),
    "a forgotten name": (lines("time;y", "2020-01-01;2;5", "2020-01-02;3;7"), "Line 2 .* 3 cells"),
    "after a quoted line break": (lines(HEADER, '"a\nb",1,2', "c,1"), "Line 4 "),
    "footnote": (CLEAN + "\nSource: our books\n", "Line 6 .* footnote"),
    "open quote": (lines(HEADER, ROWS[0], '"south,2,3', ROWS[2]), "quote .* line 3 .* never closed"),
    "repeated name": ("a,b, a\n1,2,3\n", "Columns 1 and 3 .* both named 'a'"),
    "empty": (" \n\n", "is empty"),
    "no names": ("Unnamed: 0,Unnamed: 1\n1,2\n", "no named columns"),
    "header only": (HEADER, "no rows"),
    "only empty rows": (lines(HEADER, " , , "), "no rows"),
    "cp1252": (CLEAN.encode("cp1252"), "--encoding"),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding"),
    "utf-16 with no mark": ("a,b\n1,2\n".encode("utf-16-le"), "--encoding"),
    "truncated gzip": (gzip.compress(CLEAN.encode())[:-9], "truncated gzip"),
}


@pytest.mark.parametrize("kind", QUIET)
def test_ordinary_files_give_the_clean_table_without_a_word(kind, read, caplog):
    assert values(read(QUIET[kind])) == VALUES
    assert not caplog.messages


@pytest.mark.parametrize("kind", NOTED)
def test_lines_that_are_not_data_are_left_out_with_a_note(kind, read, caplog):
    content, said = NOTED[kind]
    assert values(read(content)) == VALUES
    assert len(caplog.messages) == 1 and said in caplog.text


@pytest.mark.parametrize("kind", REFUSED)
def test_broken_files_are_refused_with_the_cause(kind, read):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_named_encoding_is_used(encoding, read):
    assert values(read(CLEAN.encode(encoding), encoding=encoding)) == VALUES


@pytest.mark.parametrize("content", [CLEAN.encode(), gzip.compress(CLEAN.encode())])
def test_standard_input(content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    table = read_table("-")
    assert values(table) == VALUES
    assert table.place(1) == "line 3 of standard input"


def test_block_borders_change_nothing(read, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK_BYTES", 1)
    monkeypatch.setattr(delimited, "_STEP", 3)
    table = read('\ufeffa,b\r\n"é,\r\n,,,""x""",1\r\n\r\nz,2')
    assert values(table) == {"a": ['é,\n,,,"x"', "z"], "b": [1, 2]}
    assert table.place(1).startswith("line 5 ")


def test_quotes_within_a_cell_are_text(read):
    table = read('item\tn\n5" nail\t1\n"Big" Jim\t2\n6" nail\t3\n')
    assert values(table) == {"item": ['5" nail', '"Big" Jim', '6" nail'], "n": [1, 2, 3]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y\n1\n2\n", {"y": [1, 2]}),
        ("y\n1,5\n2,5\n", {"y": [1.5, 2.5]}),
        ("town\nNew York\nRome, Italy\nOslo\nBern\n", {"town": ["New York", "Rome, Italy", "Oslo", "Bern"]}),
        ("a,b\nx|y,1\nz|w,2\n", {"a": ["x|y", "z|w"], "b": [1, 2]}),
        ("a;b, c\nx, y;1\nz, w;2\n", {"a": ["x, y", "z, w"], "b, c": [1, 2]}),
        ('"a\nb",c\n1,2\n', {"a\nb": [1], "c": [2]}),
        ("^a$,*,^b$\nx,true,2020-01-31\n", {"^a$": ["x"], "*": [True], "^b$": [date(2020, 1, 31)]}),
        ("a,b\n x y,z\n", {"a": ["x y"], "b": ["z"]}),
        ('a,b\nx,"z "\n', {"a": ["x"], "b": ["z"]}),
        ("0,1,2\n5,6,7\n", {"0": [5], "1": [6], "2": [7]}),
        ("Title\nland,2019,2020\nx,1,2\n", {"land": ["x"], "2019": [1], "2020": [2]}),
        (",y\ns1,R\ns2,S\n", {"column 1": ["s1", "s2"], "y": ["R", "S"]}),
        ("a,b,\n1,2,\n3,4,why\n", {"a": [1, 3], "b": [2, 4], "column 3": [None, "why"]}),
        ("a,b,c,d,e\n1,,,,\n", {"a": [1], "b": [None], "c": [None], "d": [None], "e": [None]}),
        ("s,t,y\na,7,1\nb,7,2\nTotal,7,3\n", {"s": ["a", "b", "Total"], "t": [7, 7, 7], "y": [1, 2, 3]}),
    ],
)
def test_tables_that_could_mislead(content, expected, read):
    assert values(read(content)) == expected


def test_a_file_with_no_header(read):
    table = read("007\t1\n008\t0\n", header=False)
    assert values(table) == {"column 1": ["007", "008"], "column 2": [1, 0]}


def test_row_numbers_can_be_kept_as_sample_names(tmp_path):
    (path := tmp_path / "x.csv").write_text(",y\n1,R\n2,S\n")
    assert read_table(path, row_numbers=True).text("column 1").to_list() == ["1", "2"]


def test_a_separator_can_be_named(read):
    assert values(read(CLEAN.replace(",", "^"), separator="^")) == VALUES


def test_spaces_separate_a_matrix_whose_names_hold_commas():
    layout = dialect.find_layout(b"My matrix\n\nid s1 s2 s3 s4\nAC,GT 0 1 1 0\nTT,GA 1 1 0 0\n", spaces=True)
    assert layout[:3] == (" ", 2, ["id", "s1", "s2", "s3", "s4"])


def test_names_match_in_any_case_and_near_misses_get_a_suggestion(read):
    table = read("Price,ab,AB\n1,2,3\n")
    assert (table.find("PRICE"), table.find("AB")) == ("Price", "AB")
    with pytest.raises(InputError, match="could be any of the columns 'ab', 'AB'"):
        table.find("Ab")
    with pytest.raises(InputError, match="Did you mean 'Price'"):
        table.find("prize")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
            read_table(path)


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"decimal": ";"},
        {"separator": ", "},
        {"date_format": "dmy"},
    ],
)
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(InputError, match="--" + next(iter(option)).replace("_", "-")):
        Reading(**option)

"""Tables as people save them give the same class, or a refusal that names the cause."""

import pickle
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import optteach as ot
from optteach.formats.cells import all_numbers, at_least, number

ROWS = [["name", "fur", "eggs", "flies"], ["cat", 1, 0, 0], ["hen", 0, 1, 0], ["bat", 1, 0, 1], ["owl", 0, 1, 1]]
BIRDS = {"cat": [1, 0, 0], "hen": [0, 1, 0], "bat": [1, 0, 1], "owl": [0, 1, 1]}
EXAMPLES = ("fur", "eggs", "flies")


def text(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def spelt(yes, no, rows=ROWS):
    return [[{1: yes, 0: no}.get(cell, cell) for cell in row] for row in rows]


def contents(cls):
    return {name: cls.row(name).tolist() for name in cls.names}


@pytest.fixture
def read(tmp_path):
    def load(content, suffix=".csv", **options):
        path = tmp_path / f"table{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ot.load(path, **options).cls

    return load


def saved_ways(rows):
    clean = text(rows)
    return {
        "clean": clean,
        "semicolon": text(rows, ";"),
        "tab": text(rows, "\t"),
        "bar": text(rows, "|"),
        "crlf": text(rows, end="\r\n"),
        "cr": text(rows, end="\r"),
        "bom": "\ufeff" + clean,
        "no final newline": clean.rstrip("\n"),
        "spaces round cells": text(rows, " , "),
        "no-break spaces": text(rows, "\xa0;\xa0"),
        "quoted": text([[f'"{cell}"' for cell in row] for row in rows], ", "),
        "title": "Animals of the farm\n\n" + clean,
        "title with commas": "Animals, as of 3 May, 2024\n\n" + clean,
        "padded title": "Animals,,,\n,,,\n" + clean,
        "comments": "# made on 3 May\n# version 2, final\n" + clean,
        "blank rows above": "\n\n" + clean,
        "blank rows below": clean + "\n,,,\n\n",
        "blank rows between": text(rows, end="\n\n"),
        "trailing separator": text(rows, end=",\n"),
        "one trailing separator": clean.rstrip("\n") + ",\n",
        "margin": text([["", *row] for row in rows]),
        "declared separator": "sep=;\n" + text(rows, ";"),
    }


SPELLINGS = [(1, 0), ("1.0", "0.0"), ("TRUE", "FALSE"), ("Yes", "No"), ("y", "n"), ("t", "f"), ("Y", ""), ("x", "")]
SPELLINGS += [("✓", "x"), ("✓", "✗"), ("X", "-")]


@pytest.mark.parametrize("way", saved_ways(ROWS))
@pytest.mark.parametrize("corner", ["name", "beast", None])
def test_every_way_of_saving_gives_the_same_class(read, way, corner):
    for yes, no in SPELLINGS:
        rows = spelt(yes, no, [[corner, *EXAMPLES], *ROWS[1:]] if corner else ROWS[1:])
        cls = read(saved_ways(rows)[way])
        assert contents(cls) == BIRDS, (yes, no)
        assert cls.examples == EXAMPLES or not corner


@pytest.mark.parametrize(
    "content",
    [
        text(separator=" "),
        text(separator="    "),
        "Animals\n" + text(),
        "Table 1 of animals\n\n" + text(separator=" "),
        "Animals, 2024\n" + text(separator=";"),
        "Exported:,3 May,,\n" + text(),
        "Animals,,,\n" + text(spelt("x", "")),
        "name,fur,eggs,flies\ncat,1,no,N\nhen,0.0,TRUE,false\nbat,Yes,n,1.0\nowl,FALSE,y,Y\n",
        "name;fur;eggs;flies\ncat;1,0;0,0;0\nhen;0;1,0;0\nbat;\uff11;0;1\nowl;0;1;1\n",
        "name,fur,eggs,flies\ncat,x,,\nhen,,Y,\nbat,X,,✓\nowl,,yes,✓\n",
        text([[*row[1:], row[0]] for row in [["beast", *EXAMPLES], *ROWS[1:]]]),
        text([list(EXAMPLES), *ROWS[1:]], " "),
        "```csv\n" + text() + "```\n",
        text([["", *row, ""] for row in [ROWS[0], [":---", "---", "--:", ":-:"], *ROWS[1:]]], " | ", "\r\n")
        .replace("\n ", "\n")
        .replace(" \r", "\r")[1:],
        pd.DataFrame(BIRDS, EXAMPLES).T.to_csv(),
        pd.DataFrame(BIRDS, EXAMPLES).T.to_string(),
    ],
)
def test_other_layouts_and_mixed_spellings(read, content):
    cls = read(content)
    assert (cls.examples, contents(cls)) == (EXAMPLES, BIRDS)


@pytest.mark.parametrize(
    ("content", "examples", "expected"),
    [
        ("0 1\n1 0\n1 1", ("1", "2"), {"1": [0, 1], "2": [1, 0], "3": [1, 1]}),
        ("011\n100\n", ("1", "2", "3"), {"1": [0, 1, 1], "2": [1, 0, 0]}),
        ("h1 01\nh2 11\nh3 10\n", ("2", "3"), {"h1": [0, 1], "h2": [1, 1], "h3": [1, 0]}),
        ("01 10\n01 11\n10 11\n", ("1", "2"), {"1": ["01", 10], "2": ["01", 11], "3": [10, 11]}),
        ("[[0 1\n  1]\n [1 0\n  0]]\n", ("1", "2", "3"), {"1": [0, 1, 1], "2": [1, 0, 0]}),
        ("[[0, 1], [1, 0]]", ("1", "2"), {"1": [0, 1], "2": [1, 0]}),
        ("name,k\na,x\nb,*\n", ("k",), {"a": ["x"], "b": ["*"]}),
        ("0\n1\n", ("1",), {"1": [0], "2": [1]}),
        ("x,y\n0,1\n1,0\n", ("x", "y"), {"1": [0, 1], "2": [1, 0]}),
        ("h,x,y\nx,0,1\ny,1,0\nz,1,1\n", ("x", "y"), {"x": [0, 1], "y": [1, 0], "z": [1, 1]}),
        ("name,0,1\na,0,1\nb,1,0\n", ("0", "1"), {"a": [0, 1], "b": [1, 0]}),
        (",0,1\n0,0,1\n1,1,0\n2,1,1\n", ("0", "1"), {"0": [0, 1], "1": [1, 0], "2": [1, 1]}),
        ("a,b\nx,\n,x\nx,x\n", ("a", "b"), {"1": [1, 0], "2": [0, 1], "3": [1, 1]}),
        ("name,a,b\nonly,1,0\n", ("a", "b"), {"only": [1, 0]}),
        ("only,1,0\n", ("2", "3"), {"only": [1, 0]}),
        ("name,a,b\nnone,,\none,x,\n", ("a", "b"), {"none": [0, 0], "one": [1, 0]}),
        ("name,k\na,f\nb,n\nc,y\nd,t\n", ("k",), {"a": ["f"], "b": ["n"], "c": ["y"], "d": ["t"]}),
        ("name,k\na,AA\nb,Aa\nc,aa\n", ("k",), {"a": ["AA"], "b": ["Aa"], "c": ["aa"]}),
        ("name,k\na,4\nb,4.0\nc,04\n", ("k",), {"a": [4], "b": [4], "c": ["04"]}),
        ("colour,big\nred,1\nblue,0\n", ("colour", "big"), {"1": ["red", 1], "2": ["blue", 0]}),
        ('name,"a,b"\n"x; y",1\n"say ""z""",0\n', ("a,b",), {"x; y": [1], 'say "z"': [0]}),
        ("Smith, J\t1\t0\nJones, K\t0\t1\n", ("2", "3"), {"Smith, J": [1, 0], "Jones, K": [0, 1]}),
        ('name,"two\nlines"\na,1\nb,0\n', ("two\nlines",), {"a": [1], "b": [0]}),
    ],
)
def test_small_tables(read, content, examples, expected):
    cls = read(content)
    assert (cls.examples, contents(cls)) == (examples, expected)


@pytest.mark.parametrize("header", ["name,a,b\n", "id,a,b\n", "thing,a,b\n", ""])
def test_names_stay_text(read, header):
    assert read(header + "NA,0,0\nNone,0,1\n007,1,0\n7,1,1\n").names == ("NA", "None", "007", "7")


def test_repeated_names_and_headings_are_both_kept(read):
    cls = read("name,a,a\nfrog,0,1\nfrog,1,0\ntoad,1,0\n")
    assert (cls.names, cls.examples) == (("frog", "frog (2)", "toad"), ("a", "a (2)"))
    assert cls.twins == {"frog (2)": ("toad",)}


def test_a_header_of_new_words_above_repeating_ones(read):
    rows = [[a, b, c] for a in ("oak", "elm") for b in ("wet", "dry") for c in ("sun", "shade")]
    assert read(text([["tree", "soil", "light"], *rows])).examples == ("tree", "soil", "light")
    assert read(text(rows)).size == 8


TEN = "".join(f"r{i},{i % 2},{i // 5}\n" for i in range(9))
MEASURED = "name,fur,weight\ncat,1,4.2\nhen,0,2.5\nbat,1,0.1\nowl,0,1.5\n"
NUMBERED = "no,fur,eggs\n1,1,0\n2,0,1\n3,1,1\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("name,a,b\n", "no hypotheses"),
        ("name\nx1\nx2\n", "no column is left"),
        (text() + "eel,0,1\n", "line 6 has 3 cells, but line 1 has 4"),
        (text() + "eel,0,1,0,1\n", "line 6 has 5 cells"),
        ("eel,0,1\n" + text(ROWS[1:]), "line 1 has 3 cells"),
        ("name,fur\n" + text(ROWS[1:]), "line 1 has 2 cells"),
        ("name,a,b,c,d\n" + text(ROWS[1:]), "line 1 has 5 cells"),
        (text() + "eel,?,1,0\n", r"line 6, column 2 \('fur'\) is '\?'.*--missing value.*--missing unknown"),
        (text() + "eel,0,,0\n", r"line 6, column 3 \('eggs'\) is blank.*--missing value.*--missing unknown"),
        (text() + "eel,0,NaN,0\n", "is 'NaN'"),
        ("name,a\nx1,no\nx2,\n", "is blank"),
        (text() + ",0,1,0\n", "line 6, column 1 .* has no name"),
        (text() + "Total,2,2,2\n", "line 6 looks like a row of totals"),
        (text() + text(), "line 6 looks like a row of headings"),
        (2 * text().replace("name", "beast"), "line 6 looks like a row of headings"),
        ("thing,yes,no\na,0,1\nb,1,0\n", "--header or --no-header"),
        (text([ROWS[0], ["unit", "has", "lays", "can"], *ROWS[1:]]), "line 2 looks like a row of headings"),
        (text(spelt("x", "")) + "\nSource: a book,,,\n", "line 7 looks like a remark"),
        ("Animals,,,\n" + text(spelt("x", "", ROWS[1:])), "line 1 could be a title"),
        ("a,b\nx,\n,\n,x\n", "line 3 could be blank"),
        (",\nx,\n,x\nx,x\n", "line 1 could be blank"),
        ("a,b,c,d\na,b,b,a\nc,a,c,b\nc,b,a,b\n", "--header or --no-header"),
        ("name,a,\nx1,1,\nx2,0,1\n", "line 3, column 3 has no heading"),
        ('name,a\n"x1,1\nx2,0\nx3",1\nx4,0\n', "line 2: a quote opens"),
        ('name,a\nx0,0\nx1,"1\nx2,0\n', "line 3: a quote opens"),
        (MEASURED, r"column 3 \('weight'\) looks like measurements.*--threshold.*--ignore 3.*--names 3.*--keep 3"),
        (NUMBERED, r"column 1 \('no'\) looks like row numbers.*--threshold.*--ignore 1.*--names 1.*--keep 1"),
        ("name,code,a\n" + "".join(f"r{i},c{i},1\n" for i in range(5)), "column 2 .* names or free text"),
        ("name,a,notes\nx1,1,seen twice\nx2,0,\n", "looks like remarks"),
        ("name,a,b\n" + TEN + "r9,yse,1\n", "line 11, column 2 .* 'yse'"),
        ("name,k\na,Red\nb,red\n", "'red' beside 'Red'"),
        ("0,1,2\n1,0,1\n0,0,1\n", "--header or --no-header"),
        ("place,2019,2020\na,1.5,2\nb,1.5,3\n", "--header or --no-header"),
        ("oak,wet\nelm,dry\n", "--header or --no-header"),
        ("a,1,maybe,0\nb,0,1,1\nc,1,0,0\n", "--header or --no-header"),
        ("kind,a,b\nu,0,0\nu,0,1\nv,1,0\nw,1,1\n", "--names 1.*--group 1.*--keep 1"),
        ("a,b;c,1\nd,e;f,0\n", "--separator"),
        ("0,0-1,1 0 1 0\n0,0-2,2 1 1 0\n", "--separator"),
        (text().replace("cat", "café").encode("cp1252"), "line 2 is not UTF-8 text.*--encoding"),
        (text().encode("utf-16"), "--encoding"),
        (text().encode("utf-16-le"), "--encoding"),
        ("3 2\n1 2 3\n1 2 3\n", "--format"),
    ],
)
def test_refusals_name_the_place_and_the_way_out(read, content, message):
    with pytest.raises(ot.InputError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read(MEASURED, ignore="weight").examples == ("fur",)
    assert read(MEASURED, keep=[3]).row("hen").tolist() == [0, 2.5]
    assert read(MEASURED, keep="all").row("hen").tolist() == [0, 2.5]
    expected = {"cat": [1, 1], "hen": [0, 1], "bat": [1, 0], "owl": [0, 0]}
    assert contents(read(MEASURED, threshold=2.5, keep="fur")) == expected
    assert read(NUMBERED, names="no").names == ("1", "2", "3")
    assert read("0,1,2\n1,0,1\n0,0,1\n", header=True).examples == ("0", "1", "2")
    assert read("0,1,2\n1,0,1\n0,0,1\n", header=False).size == 3
    assert read("ghost,,\n" + "cat,x,\nhen,,x\n", header=False).names == ("ghost", "cat", "hen")
    assert read("0,0-1,1 0 1 0\n0,0-2,2 1 1 0\n", separator="space").names == ("0,0-1,1", "0,0-2,2")
    assert read(text().replace("cat", "café").encode("cp1252"), encoding="cp1252").names[0] == "café"
    assert contents(read(text(separator="\t").encode("utf-16"), encoding="utf-16")) == BIRDS
    assert contents(read(text(zip(*ROWS, strict=True)), transpose=True)) == BIRDS
    assert read("name,3,b\nx1,1,0\nx2,0,0\n", ignore="#3").examples == ("3",)
    assert read("name,a,a\nx1,1,0\nx2,0,0\n", ignore="a (2)").row("x1").tolist() == [1]


def test_columns_by_list_and_by_range(read):
    content = 'name,a,b,"a,b",2-3,e\nx1,1,0,0,0,1\nx2,0,0,1,1,0\n'
    assert read(content, ignore="a,e").examples == ("b", "a,b", "2-3")
    assert read(content, ignore="2-4,e").examples == ("2-3",)
    assert read(content, ignore=["a,b", "2-3"]).examples == ("a", "b", "e")
    with pytest.raises(ot.InputError, match="--ignore 7: the table goes"):
        read(content, ignore="5-999999999")


def test_an_accent_in_either_encoding_is_one_label(read):
    assert read("name,k\na,caf\xe9\nb,cafe\u0301\nc,tea\n").twins == {"a": ("b",)}


@given(st.lists(st.text("019.,e-\n", max_size=6), min_size=1, max_size=3), st.sampled_from(["0", "0.1", "1e999", "-1"]))
@example(["1,000"], "0")
@example(["1\n1"], "0")
@example(["0,1", "0.09999999999999999999", "0.10000000000000000001"], "0.1")
@example(["9e998", "2e999"], "1e999")
def test_a_column_at_once_reads_as_its_cells_one_by_one(cells, threshold):
    numbers = list(map(number, cells))
    assert all_numbers(cells) == (None not in numbers)
    if None not in numbers:
        expected = {cell: value >= Decimal(threshold) for cell, value in zip(cells, numbers, strict=True)}
        assert at_least(cells, Decimal(threshold)) == expected


def test_a_threshold_compares_exactly_and_says_when_it_flattens_a_column(read, caplog):
    content = "name;a;b\nx1;0,1;1\nx2;0.09999999999999999999;0\n"
    assert contents(read(content, threshold=0.1)) == {"x1": [1, 1], "x2": [0, 0]}
    assert not caplog.text
    read(MEASURED, threshold=2)
    assert "column 2 ('fur')" in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (text(), {"ignore": ["egs"]}, "nearest: 'eggs'"),
        (text(), {"names": 9}, "--names 9"),
        (text(), {"ignore": "fur", "keep": "fur"}, "cannot be kept"),
        ("name,3,b\nx1,1,0\nx2,0,0\n", {"ignore": 3}, "two columns"),
        (text(), {"threshold": "nan"}, "not a number"),
        (text(spelt("yes", "no")), {"threshold": 1}, "does not apply"),
        (MEASURED + "eel,0,3 kg\n", {"threshold": 1}, "line 6, column 3 .* '3 kg'"),
        (MEASURED + 'eel,0,"1,234"\n', {"threshold": 1}, "'1,234'"),
        (NUMBERED, {"threshold": 1}, "row numbers"),
        (text(), {"sheet": "one"}, "--sheet does not apply"),
        (text(), {"encoding": "rot13"}, "not a text encoding"),
        (text(), {"separator": "::"}, "not one character"),
        (text(), {"format": "orlb"}, "nearest: 'orlib'"),
        (text(), {"treshold": 1}, "nearest: 'threshold'"),
    ],
)
def test_bad_options(read, content, options, message):
    with pytest.raises(ot.InputError, match=message):
        read(content, **options)


def test_missing_cells_as_a_value_and_as_unknown(read):
    content = "name,a,b\nx1,1,0\nx2,?,0\nx3,0,1\n"
    assert ot.teaching_set(read(content, missing="value"), "x2").examples == ("a",)
    cls = read(content, missing="unknown")
    blocked = ot.teaching_set(cls, "x1")
    assert (blocked.status, blocked.rivals) == ("infeasible", ("x2",))
    assert ot.teaching_set(cls, "x3").examples == ("b",)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(("yes", "no"), [(1, 0), (True, False), (1.0, "0"), ("x", None)])
def test_workbooks(tmp_path, yes, no):
    rows = [["Animals"], [], *([None, *row] for row in spelt(yes, no))]
    assert contents(ot.load(workbook(tmp_path / "t.xlsx", data=rows)).cls) == BIRDS


def test_workbooks_that_need_a_word(tmp_path, read):
    path = workbook(tmp_path / "t.xlsx", one=ROWS, two=ROWS[:3])
    with pytest.raises(ot.InputError, match=r"'one', 'two'.*--sheet"):
        ot.load(path)
    assert ot.load(path, sheet="two").cls.size == 2
    with pytest.raises(ot.InputError, match="B6 is a formula that was never calculated"):
        ot.load(workbook(path, one=[*ROWS, ["eel", "=1-1", 1, 0]]))
    with pytest.raises(ot.InputError, match=re.escape("not an .xlsx workbook")):
        read(text(), ".xlsx")


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, "U1"])
def test_arrays(tmp_path, dtype):
    np.save(tmp_path / "t.npy", np.array(list(BIRDS.values())).astype(dtype))
    assert ot.load(tmp_path / "t.npy").cls.labels.tolist() == list(BIRDS.values())


def test_arrays_of_measurements_objects_and_other_shapes(tmp_path):
    path = tmp_path / "t.npy"
    np.save(path, np.array([[0.7], [0.2], [0.9]], np.float32))
    assert contents(ot.load(path, threshold=0.7).cls) == {"1": [1], "2": [0], "3": [1]}
    for array in np.zeros(3), np.zeros((0, 3)), np.array([[None, 1]]), np.array([[np.nan, 1], [1, 0]]):
        np.save(path, array)
        with pytest.raises(ot.InputError):
            ot.load(path)


def test_a_table_survives_pickling(read):
    assert contents(pickle.loads(pickle.dumps(read(text())))) == BIRDS


@pytest.mark.parametrize("name", ["seven_segment.csv", "quadrilaterals.csv"])
def test_the_samples_survive_a_spreadsheet(tmp_path, name):
    path = Path(__file__).parents[2] / "instances" / name
    frame = pd.read_csv(path, keep_default_na=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    frame.to_csv(tmp_path / "t.txt", index=False, sep=";", lineterminator="\r\n", encoding="utf-8-sig")
    for copy in "t.xlsx", "t.txt":
        assert contents(ot.load(tmp_path / copy).cls) == contents(ot.load(path).cls)


@pytest.mark.parametrize(
    "content", ["x,y\n,x\nx,x\nx,\n", "1,2\n1,1\n1,0\n", "animal,x\ncat,x\nowl,\n", "cat,,\ndog,Y,Y\nowl,Y,Y\n"]
)
def test_a_first_row_that_shares_labels_with_the_rest_is_not_guessed_at(read, content):
    with pytest.raises(ot.InputError, match="--no-header"):
        read(content)

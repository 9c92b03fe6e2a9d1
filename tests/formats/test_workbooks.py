"""Workbooks: merged and hidden cells, formulas and errors."""

import zipfile

import openpyxl
import pytest
import xlsxwriter
from tables import words

import optteach as ot

SHEET = [["name", "a", "b"], ["p", "red", 1], ["q", "red", 0], ["r", "blue", 0]]


def workbook(path, change, rows=SHEET):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)
        change(sheet)
    return path


def test_merged_cells_hold_their_text(tmp_path):
    def merge(sheet):
        sheet.merge_range("A1:C1", "Specimens")
        sheet.merge_range("B3:B4", "red")

    cls = ot.load(workbook(tmp_path / "t.xlsx", merge, [[], *SHEET])).cls
    assert words(cls) == {"p": ["red", "yes"], "q": ["red", "no"], "r": ["blue", "no"]}
    with pytest.raises(ot.InputError, match="line 3 has 'Birds' merged across"):
        ot.load(workbook(tmp_path / "t.xlsx", lambda sheet: sheet.merge_range("A3:C3", "Birds")))


@pytest.mark.parametrize("area", ["A1:A2", "B1:C1"])
def test_a_header_of_two_lines_makes_no_hypothesis(tmp_path, area):
    rows = [["name", "cap", "stem"], ["kind", "colour", "ring"], ["p", "red", "thin"], ["q", "red", "fat"]]
    path = workbook(tmp_path / "t.xlsx", lambda sheet: sheet.merge_range(area, "cap"), rows)
    with pytest.raises(ot.InputError, match="line 1 has 'cap' merged, as in a header of two lines"):
        ot.load(path)
    assert len(ot.load(path, header=False, names=1).cls.names) == 4


def test_a_workbook_that_is_calculated_by_hand_only(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.set_calc_mode("manual")
        book.add_worksheet().write_column("A1", ["a", 1, "=A2"])
    with pytest.raises(ot.InputError, match="A3 is a formula that was never calculated"):
        ot.load(tmp_path / "t.xlsx")


def test_formulas_and_errors(tmp_path):
    path = tmp_path / "t.xlsx"
    with pytest.raises(ot.InputError, match="C3 is a formula that was never calculated"):
        ot.load(workbook(path, lambda sheet: sheet.write_formula("C3", "=C2")))
    assert ot.load(workbook(path, lambda sheet: sheet.write_formula("C3", "=C2", value=1))).cls.twins == {"p": ("q",)}
    for error in ("#NUM!", "#SPILL!", "#NULL!"):
        with pytest.raises(ot.InputError, match=f"line 3, column 3 .*{error}.*--missing"):
            ot.load(workbook(path, lambda sheet, error=error: sheet.write_formula("C3", "=C2", value=error)))
    rows = [["name", "a"], ["p", 0.3], ["q", 0], ["r", 1]]
    summed = workbook(path, lambda sheet: sheet.write_formula("B3", "=0.1+0.2", value=0.1 + 0.2), rows)
    assert ot.load(summed).cls.twins == {"p": ("q",)}


def test_a_zero_that_a_spreadsheet_calculated_is_read(tmp_path):

    source = workbook(tmp_path / "s.xlsx", lambda sheet: sheet.write_formula("C3", "=1-1"))
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b' fullCalcOnLoad="1"', b""))
    assert ot.load(tmp_path / "t.xlsx").cls.label("q", "b") == 0


@pytest.mark.parametrize(
    ("hide", "place", "shape"),
    [
        (lambda sheet: sheet.set_row(2, options={"hidden": True}), "line 3", (2, 2)),
        (lambda sheet: sheet.set_column("C:F", options={"hidden": True}), "column C", (3, 1)),
        (lambda sheet: sheet.set_column("C:C", 0), "column C", (3, 1)),
    ],
)
def test_hidden_rows_and_columns(tmp_path, hide, place, shape):
    path = workbook(tmp_path / "t.xlsx", hide)
    with pytest.raises(ot.InputError, match=f"{place} is hidden.*--hidden read.*--hidden skip"):
        ot.load(path)
    skipped, whole = ot.load(path, hidden="skip").cls, ot.load(path, hidden="read").cls
    assert (len(skipped.names), len(skipped.examples)) == shape and whole.codes.shape == (3, 2)


def test_a_range_that_became_a_date(tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "petals"], ["p", 5], ["q", openpyxl.utils.datetime.from_ISO8601("2024-04-06T00:00:00")]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ot.InputError, match="may have made of a range"):
        ot.load(tmp_path / "t.xlsx")

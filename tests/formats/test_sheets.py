"""Cells as spreadsheets show and run them."""

import csv
from fractions import Fraction as F

from structured_rl.formats.files import read_text
from structured_rl.formats.sheets import parse_sheet, write_sheet


def test_numbers_as_spreadsheets_show_them():
    sheet = parse_sheet("v;w\n−0,5;0\n1,250;0\n12,5%;0\n1e1%;0", "", {"v": [], "w": []})
    assert sheet.numbers("v") == [F(-1, 2), F(5, 4), F(1, 8), F(1, 10)]


def test_labels_stay_text(tmp_path):
    labels = ["=1+1", "'=1", "@x", "-a", "+1", "-1", "'quoted'", 'a,"b"', "[red]"]
    write_sheet(tmp_path / "t.csv", ["label", "value"], [(label, F(-1, 4)) for label in labels])
    cells = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))[1:]
    assert [label for label, _ in cells[:6]] == ["'=1+1", "''=1", "'@x", "'-a", "'+1", "-1"]
    assert {value for _, value in cells} == {"-0.25"}
    assert parse_sheet(read_text(tmp_path / "t.csv"), "t.csv", {"label": [], "value": []}).labels("label") == labels

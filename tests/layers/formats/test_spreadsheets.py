"""CSV files and workbooks as people save them."""

import csv
import datetime

import openpyxl
import pandas as pd
import pytest
import shapely

from geo_regress.errors import DataError
from geo_regress.layers import write_fields, write_table
from tests.support.layers import add_results, copy_case, load, read, results, said, towns

pytestmark = pytest.mark.filterwarnings("error")

PLAIN = "name,lon,lat,price\nAsh,1.5,50.25,10\nElm,2.5,51.25,20\nOak,3.5,52.25,30\n"
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def csv_file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "trees.csv").write_bytes(text.encode(encoding))
        return tmp_path / "trees.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        GERMAN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "|"),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("\n", "\n,,,\n\n"),
        "sep=;\n" + GERMAN,
        "Trees, by price\n\n" + GERMAN,
        "Trees,,,\nSource:,survey,2024,\n,,,\n" + PLAIN,
        PLAIN + "Total,,,60\n\nSource: our survey\n",
    ],
)
def test_the_same_table_however_it_is_saved(text, csv_file, tmp_path):
    layer = read(csv_file(text))
    assert list(layer.table) == ["name", "lon", "lat", "price"]
    assert layer.table["price"].tolist() == ["10", "20", "30"]
    assert layer.geometry[2] == shapely.Point(3.5, 52.25)
    assert layer.crs.to_epsg() == 4326
    write_fields(layer, results(3, scale=3), tmp_path / "copy.csv")
    copy = read(tmp_path / "copy.csv").table
    pd.testing.assert_frame_equal(copy[layer.table.columns], layer.table)
    assert copy["residual"].tolist()[1:] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "mark"), [(PLAIN, "."), (GERMAN, ","), ("a;b\n1,234;01.02.2024\n", "?")]
)
def test_the_decimal_mark(text, mark, csv_file):
    assert read(csv_file(text)).source.decimal == mark


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_kept(encoding, csv_file, tmp_path):
    path = csv_file(PLAIN.replace("Ash", "Äsh"), encoding)
    with pytest.raises(DataError, match="--encoding"):
        read(path, encoding="utf-8")
    write_fields(read(path, encoding=encoding), results(3), tmp_path / "copy.csv")
    assert "Äsh,1.5,50.25,10,,no price\n" in (tmp_path / "copy.csv").read_text(encoding)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN.replace("Elm", "Elm, wych"), "Row 3 of trees.csv has 5 values for 4"),
        (PLAIN.replace("Elm", '"Elm'), "Row 3 of trees.csv has a stray or unclosed"),
        (PLAIN.replace("2.5", "west"), r"lon holds 'west'.*feature 2"),
        ("WKT,a\nPOINT (1 2),1\nPOINT (1,2\n", "not well-known text"),
    ],
)
def test_faults_are_located(text, words, csv_file):
    with pytest.raises(DataError, match=words):
        read(csv_file(text))


def test_geometry_from_named_fields_or_text(csv_file):
    path = csv_file("E,N\n10,20\n,\n30,n/a\n")
    assert read(path).geometry is None
    layer = read(path, xy=("e", "n"))
    assert (layer.geometry.tolist(), layer.crs) == ([shapely.Point(10, 20), None], None)
    circle = shapely.Point(0, 0).buffer(1, quad_segs=2000)
    layer = read(csv_file(f'a,geom\n1,"SRID=3857;{circle.wkt}"\n'))
    assert (layer.geometry[0].area, layer.crs.to_epsg()) == (pytest.approx(circle.area), 3857)
    with pytest.raises(DataError, match="Use --xy lon lat"):
        read(csv_file(PLAIN), xy=("lat", "lon"))


def test_a_copy_has_numbers_as_numbers_and_codes_as_text(tmp_path):
    add_results(copy_case("csv_semicolon_decimal_comma", tmp_path), tmp_path / "copy.gpkg")
    first = load(tmp_path / "copy.gpkg").iloc[0]
    assert first[["ID", "PLZ", "Ertrag"]].tolist() == [1, "01001", 126.28]
    assert first.geometry == shapely.Point(9.13602, 50.06789)


def test_a_workbook_with_a_title_and_mixed_cells(tmp_path):
    workbook = openpyxl.Workbook()
    day = datetime.datetime(2020, 1, 2)
    for row in [
        ["Survey"],
        [],
        [None, "id", 2020, "mixed", "day", "ok"],
        [None, 1, 1.5, 2.125, day, True],
        [],
        [None, 2, "#N/A", "3,5", day.replace(hour=9), False],
    ]:
        workbook.active.append(row)
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "survey.xlsx")
    layer = read(tmp_path / "survey.xlsx")
    assert layer.table.loc[1].tolist() == [1, 1.5, 2.125, day, True]
    assert layer.table["2020"].isna().tolist() == [False, True]
    assert layer.source.decimal == ","
    assert "row 3" in said(layer)


def test_text_never_becomes_a_formula(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "-2.5", "a\rb"]
    frame = towns().assign(**{"=name": texts})
    assert "apostrophe" in said(add_results(frame, tmp_path / "copy.csv"))
    write_table(frame.set_index("=name")[["price"]], tmp_path / "table.csv")
    for name in ("copy.csv", "table.csv"):
        with (tmp_path / name).open(newline="") as file:
            cells = [row["'=name"] for row in csv.DictReader(file)]
        assert cells == ["'=1+1", "'@SUM(A1)", "'-2+3", "-2.5", "a\rb"]

"""Values that would enter a fit, or a copy, as something that they are not."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from geo_regress.errors import DataError
from geo_regress.layers import describe_layers, write_fields
from geo_regress.layers.values.reader import ValueReader
from tests.support.layers import add_results, load, read, results, said, save, sql, towns

pytestmark = pytest.mark.filterwarnings("error")

TABLE = "name,depth,price\n" + "".join(f"site {n},{n}.5,{10 * n}\n" for n in range(1, 7))


def values(column, role="auto", **options):
    return ValueReader(**options).read(pd.Series(column, name="v"), role).value


def with_stray(cell, path):
    """Prices of 0, 1.125, the cell, 3.375 and 4.5."""
    frame = towns().assign(price=np.arange(5) * 1.125)
    if path.suffix == ".gpkg":
        save(frame, path, SPATIAL_INDEX="NO")
        sql(path, f"UPDATE towns SET price = '{cell}' WHERE fid = 3")
    else:
        table = save(frame, path).with_suffix(".dbf")
        old = b"2.250000000000000"
        table.write_bytes(table.read_bytes().replace(old, cell.encode().rjust(len(old))))
    return path


def workbook(path, rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.active["XFC1000000"].number_format = "0.0"
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
@pytest.mark.parametrize(("cell", "meant"), [("N/A", np.nan), ("-", np.nan), ("2,25", 2.25)])
def test_text_in_a_field_declared_as_numbers(suffix, cell, meant, tmp_path):
    path = with_stray(cell, tmp_path / f"towns{suffix}")
    np.testing.assert_array_equal(values(read(path).table["price"]), [0, 1.125, meant, 3.375, 4.5])
    add_results(path, tmp_path / "copy.parquet")
    assert load(tmp_path / "copy.parquet")["price"].tolist() == ["0", "1.125", cell, "3.375", "4.5"]
    add_results(path)
    assert read(path).table["price"].iloc[2] == cell


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
def test_a_word_in_a_field_declared_as_numbers_is_named(suffix, tmp_path):
    with pytest.raises(DataError, match="'sold' for feature"):
        values(read(with_stray("sold", tmp_path / f"towns{suffix}")).table["price"])


def test_misfits_in_a_table_with_no_key_and_in_dates(tmp_path):
    path = save(towns(), tmp_path / "towns.gpkg")
    sql(path, "CREATE TABLE visits (cost REAL, day DATE)")
    sql(path, "INSERT INTO visits VALUES (1.5, '2020-01-30'), ('N/A', '31/01/2020')")
    sql(path, "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('visits', 'attributes')")
    table = read(path, layer="visits").table
    assert table["cost"].tolist() == [1.5, "N/A"]
    assert values(table["day"], "time").dt.day.tolist() == [30, 31]


@pytest.mark.parametrize(
    ("key", "ids"), [("", [0, 1, 2, 3, 4]), ("fid / 2 AS k,", [0, 1, 1, 2, 2])]
)
def test_a_view_with_no_unique_key(key, ids, tmp_path):
    path = with_stray("N/A", tmp_path / "towns.gpkg")
    sql(path, f"CREATE VIEW v AS SELECT {key} geom, price FROM towns")
    sql(path, "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('v', 'features')")
    sql(path, "INSERT INTO gpkg_geometry_columns VALUES ('v', 'geom', 'POINT', 4326, 0, 0)")
    prices = read(path, layer="v").table["price"]
    assert (prices.index.tolist(), prices.tolist()) == (ids, [0, 1.125, "N/A", 3.375, 4.5])
    assert values(prices).count() == 4


def test_fractions_in_a_geopackage_field_of_integers(tmp_path):
    path = save(towns(), tmp_path / "towns.gpkg", SPATIAL_INDEX="NO")
    sql(path, "UPDATE towns SET age = 10.75 WHERE fid = 1")
    assert read(path).table["age"].tolist() == [10.75, 11, 12, 13, 14]


@pytest.mark.parametrize(("mark", "meant"), [(",", 1.234), (".", 1234)])
def test_real_numbers_among_text_ignore_the_decimal_mark(mark, meant, tmp_path):
    cells = [2.125, "1,234", 3.5]
    path = workbook(tmp_path / "a.xlsx", [["id", "v"], *enumerate(cells)])
    for column in (cells, read(path).table["v"]):
        assert values(column, decimal=mark).tolist() == [2.125, meant, 3.5]


def test_a_mixed_column_can_be_filtered_and_described(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["id", "v"], *enumerate([2.125, "7,5", 3.5])])
    assert read(path, where="v > 3").selected.tolist() == [False, True, True]
    assert describe_layers(path)[0].fields.loc["v", "maximum"] == 7.5


def test_percentages_among_fractions_are_refused():
    with pytest.raises(DataError, match="mixes percentages"):
        values([0.12, "15%", 0.3])
    assert values(["0", "15%", "0.5%"]).tolist() == [0, 15, 0.5]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("code", [-9999.9, -99.99, -999.25, -888, 32767, 1e20, -1e30, 9.96921e36])
def test_placeholders_in_either_precision(code, dtype):
    column = np.array([1, 2, code, 4], dtype)
    with pytest.raises(DataError, match="like a placeholder") as refusal:
        values(column)
    advised = str(refusal.value).split("--missing ")[1].split()[0]
    for spelling in (advised, str(code)):
        assert values(column, missing=(spelling,)).isna().tolist() == [False, False, True, False]
        assert values(column, keep=(spelling,)).notna().all()


def test_vast_values_throughout_are_real():
    assert values([2e30, 3e29, 5e31]).notna().all()
    assert values([1, -3.4e38, -1.797e308]).count() == 1


def test_missing_values_are_not_levels():
    assert values(pd.Categorical(["a", "N/A", "", "b"])).count() == 2
    assert values(["TRUE", "NA", "FALSE"]).count() == 2
    for column in (pd.Categorical([1.0, -9999.0]), ["1", "-9999.0"]):
        assert values(column, "category", missing=("-9999",)).count() == 1
    with pytest.raises(DataError, match="like a placeholder"):
        values([1, 2, -9999], "category")


def test_a_placeholder_is_no_location():
    frame = pd.DataFrame({"e": [4e5, -9999, 4.1e5], "n": [5e6, -9999, 5.1e6]})
    layer = read(frame, xy=("e", "n"))
    assert layer.geometry[1] is None
    assert "-9999" in said(layer)


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("price\n", "price\n,m,EUR\n"),
        TABLE.replace("price\n", "price\n,(m),\n"),
        TABLE.replace("price\n", "price\n,-,-\n"),
        TABLE + "All 6 sites,24,210\n",
        TABLE + ",24,210\n",
        TABLE + "Total (6 sites),,210\n",
        TABLE.replace("site 3", "North Total,4,30\nsite 3") + "Grand Total,24,210\n",
        TABLE.replace("site 3", "Subtotal,4,30\nsite 3"),
        TABLE.replace("site 3", "North Total,4,30\nsite 3"),
    ],
)
def test_units_and_totals_are_not_features(text, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    layer = read(tmp_path / "a.csv")
    assert values(layer.table["price"]).tolist() == [10, 20, 30, 40, 50, 60]
    assert "Left out" in said(layer)
    write_fields(layer, results(6), tmp_path / "copy.csv")
    assert (tmp_path / "copy.csv").read_text().count("\n") == text.count("\n")


@pytest.mark.parametrize("row", ["site 0,n/a,-", "site 0,closed,closed", "site 0,<0.5,$5"])
def test_a_first_feature_with_no_plain_number_stays(row, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE.replace("price\n", f"price\n{row}\n"))
    assert len(read(tmp_path / "a.csv").table) == 7


def test_a_feature_named_total_stays(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE.replace("site 3", "Total").replace("site 4", "Gas Total"))
    assert len(read(tmp_path / "a.csv").table) == 6


def test_a_stray_distant_cell_is_refused_at_once(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["a", "b"], [1, 2]], XFD1048576="x")
    with pytest.raises(DataError, match="XFD1048576"):
        read(path)


def test_times_with_offsets_as_gdal_writes_them():
    assert values(["2020/01/02 10:00:00+01"], "time")[0] == pd.Timestamp("2020-01-02 09:00")


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".fgb"])
def test_a_copy_keeps_the_moment_of_a_zoned_time_and_adds_no_zone(suffix, tmp_path):
    naive = pd.date_range("2020", periods=5)
    frame = towns().assign(naive=naive, zoned=naive.tz_localize("Asia/Tokyo"))
    add_results(frame, tmp_path / f"copy{suffix}")
    copy = read(tmp_path / f"copy{suffix}").table
    for name in ("naive", "zoned"):
        assert copy[name].tolist() == frame[name].tolist()


def test_a_copy_says_when_it_assumes_utc(tmp_path):
    collection = json.loads(towns(2).to_json())
    for feature, offset in zip(collection["features"], ["", "+02:00"], strict=True):
        feature["properties"]["seen"] = f"2020-01-01T10:00:00{offset}"
    (tmp_path / "a.geojson").write_text(json.dumps(collection))
    assert "taken as UTC" in said(add_results(tmp_path / "a.geojson", tmp_path / "copy.gpkg"))


def test_undecodable_text_in_an_unused_field_is_no_obstacle(tmp_path):
    path = save(towns().assign(name="Москва"), tmp_path / "towns.shp", encoding="cp1251")
    path.with_suffix(".cpg").unlink()
    write_fields(read(path, ["price"]), results(5), None)
    assert read(path, encoding="cp1251").table.loc[3, ["name", "residual"]].tolist() == [
        "Москва",
        1,
    ]

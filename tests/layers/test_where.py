"""--where."""

import numpy as np
import pandas as pd
import pytest

from geo_regress.errors import DataError, UsageError
from tests.support.layers import copy_case, read

TABLE = pd.DataFrame(
    {
        "age": [9, 10, 100, None],
        "Town Name": ["Leeds", "O'Hare", "York", None],
        "rent": ["9,5", "10,5", "100", "N/A"],
        "code": ["01001", "1001", "02", "3"],
        "open": pd.array([True, False, None, True]),
        "day": pd.to_datetime(["2020-01-01", "2020-06-01", "2021-01-01", None]),
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("AGE >= 10", [1, 2]),
        ("age is null or age = '9'", [0, 3]),
        ("\"town name\" = 'O''Hare'", [1]),
        ("lower(`Town Name`) IN ('york', 'leeds')", [0, 2]),
        ("rent > 10", [1, 2]),
        ("rent BETWEEN 9 AND 11 AND code LIKE '01%'", [0]),
        ("code = '1001'", [1]),
        ("open", [0, 3]),
        ("NOT open = true", [1]),
        ("day <= '2020-06-01'", [0, 1]),
        ("fid IN (0, 2)", [0, 2]),
    ],
)
def test_selection(where, rows):
    layer = read(TABLE, ["age"], where)
    assert np.flatnonzero(layer.selected).tolist() == rows
    assert layer.table.shape == (4, 1)


@pytest.mark.parametrize(
    "where", ["age >", "age > 1; DROP TABLE x", "age IN (SELECT 1)", "zeroblob(9)", "code = 'a"]
)
def test_bad_sql(where):
    with pytest.raises(UsageError, match="--where"):
        read(TABLE, [], where)


def test_an_unknown_name_is_never_taken_for_text():
    with pytest.raises(DataError, match=r"no field 'Leeds'.*single quotes"):
        read(TABLE, [], '"Town Name" = "Leeds"')


def test_the_key_and_domain_codes_of_a_geopackage(tmp_path):
    path = copy_case("gpkg_project", tmp_path)
    layer = read(path, [], "zone_id < 108 AND land_use = 1", layer="zones")
    assert layer.table.index[layer.selected].tolist() == [100]

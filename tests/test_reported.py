"""Files in forms that people have reported give the answers that R and PySAL give."""

import json

import pytest

from tests.support import ROOT, close, estimates, refusal, run_json

FOLDER = ROOT / "tests" / "data" / "reported"
# What a case must say, and for one that stops, the options that settle it.
SAID = {
    "flags_after_numbers": "had a flag",
    "gwt_distances_used_as_weights": "taken as distances",
    "outlier_named_by_constant_field": "Place 8",
    "points_at_zero_zero": "No location for features 5, 21 and 34",
    "service_reply_truncated": "server cut this download short",
    "shp_header_overstates_length": "30 features",
    "space_separated_table": "25 features",
    "total_row_above_notes": "Left out 5 rows",
    "weights_by_position": "counted from 1",
    "weights_header_forms": "40 features",
    "weights_key_leading_zeros": "36 features",
    "weights_other_files": "40 features",
    "western_text_in_unused_field": "read as cp1252",
}
CODES = " ".join(f"--missing -{digit * 9}" for digit in "8962")
STOPPED = {
    "limit_values_advised_as_missing": ("flatten the slopes", "--limits half"),
    "numbers_become_category": ("'<0.01'", "--missing <0.01"),
    "one_code_for_each_run": (CODES, CODES),
    "weights_key_field_absent": ("POLY_ID", "--weights-id old_key"),
    "zero_means_missing": ("--keep 0", "--missing built=0"),
}


@pytest.fixture
def case(name, monkeypatch):
    monkeypatch.chdir(FOLDER / name)
    return json.loads((FOLDER / name / "case.json").read_bytes())


def assert_right(record, expect):
    assert record["statistics"]["n"] == expect["n"]
    if "coefficients" in expect:
        close(estimates(record), list(expect["coefficients"].values()), rtol=1e-5)
    if "moran_i" in expect:
        close(record["checks"]["moran"]["statistic"], expect["moran_i"], rtol=1e-5)


@pytest.mark.parametrize("name", SAID)
def test_read_rightly(name, case):
    record = run_json(*case["args"])
    assert_right(record, case["expect"])
    assert SAID[name] in " ".join(record["summary"].split())


@pytest.mark.parametrize("name", STOPPED)
def test_stopped_and_then_settled(name, case):
    words, options = STOPPED[name]
    assert words in refusal(*case["args"])
    expect = case["expect"].get("with_half_the_limit", case["expect"])
    assert_right(run_json(*case["args"], *options.split()), expect)


@pytest.mark.parametrize("name", ["kml_fields_in_description"])
def test_a_kml_says_where_its_values_are(case):
    assert "HTML table inside the field description" in refusal(*case["args"])


@pytest.mark.parametrize("name", ["year_field_in_formula"])
def test_a_year_as_a_field(case):
    for formula, year in {
        "2010 ~ 1990": 2010,
        "lon ~ log(1990)": 1990,
        "lon ~ lat * 1990": 1990,
    }.items():
        assert f"`{year}`" in refusal("ols", "wide.csv", formula)
    for formula in ("`2010` ~ `1990`", "[2010] ~ [1990]"):
        assert_right(run_json("ols", "wide.csv", formula), case["expect"])

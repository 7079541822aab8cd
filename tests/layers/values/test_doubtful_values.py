"""Codes, zeros, limits and marks stop a fit when they should, and only then."""

import itertools
from unicodedata import normalize

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geo_regress as gr
from geo_regress.layers.values import placeholders
from geo_regress.layers.values.reader import ValueReader
from tests.support import EXAMPLES, REFERENCE, close, made_up, notes_of, scattered
from tests.support.layers import read, said


def values(column, role="auto", **options):
    return ValueReader(**options).read(pd.Series(column, name="v"), role).value


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    ("low", "high", "code", "times"),
    [
        (-3, 5300, -9999, 10),
        (-3, 5300, -9999, 1),
        (-500, 200_000, -9999, 5),
        (-50_000, 50_000, -9999, 5),
        (-20, 400, -99, 2),
        (-400, 8000, -32768, 1),
        (0, 5300, 9999, 10),
    ],
)
def test_codes_beside_real_negative_values(low, high, code, times, rng):
    column = np.r_[
        low, rng.uniform(max(low, 0) if low > -1000 else low, high, 200).round(), [code] * times
    ]
    with pytest.raises(gr.DataError, match=f"--missing {code} .* --keep {code} "):
        values(column)
    assert values(column, missing=(str(code),)).count() == 201


@pytest.mark.parametrize(
    "column",
    [
        np.arange(-999, 500),
        np.arange(-1500, 500),
        [199, 299, 499, 799, 899, 999, 999, 999],
        [5, 40, 600, 999],
    ],
)
def test_real_values_that_look_like_codes(column):
    assert values(column).notna().all()


@pytest.mark.parametrize("share", [0.02, 0.3, 0.9])
def test_a_year_of_zero(share, rng):
    frame = scattered(200).assign(built=rng.integers(1900, 2020, 200), pool=[0, 1] * 100)
    frame.loc[: int(200 * share) - 1, "built"] = 0
    with pytest.raises(gr.DataError, match=r"--missing built=0 .* --keep 0 "):
        gr.ols(frame, "y ~ built + pool")
    fit = gr.ols(frame, "y ~ built + pool", missing="BUILT=0")
    assert fit.statistics["n"] == (frame["built"] > 0).sum()
    kept = gr.ols(frame, "y ~ built + pool", keep=0)
    assert kept.statistics["n"] == kept.predict().statistics["n"] == 200
    assert fit.predict().statistics["n"] == fit.statistics["n"]


@pytest.mark.parametrize("zeroed", [["y", "income", "age"], ["income", "age"], ["y", "a", "b"]])
def test_a_failed_join(zeroed, rng):
    frame = scattered(200).assign(income=rng.lognormal(10.5, 0.5, 200), age=rng.normal(38, 6, 200))
    frame.loc[[5, 50, 150], zeroed] = 0
    formula = "y ~ " + " + ".join(name for name in zeroed if name != "y")
    with pytest.raises(gr.DataError, match=r"features 5, 50 and 150 .* failed join") as stop:
        gr.ols(frame, formula)
    advised = [word for word in str(stop.value).split() if word.endswith("=0")]
    assert gr.ols(frame, formula, missing=advised).statistics["n"] == 197


def test_honest_zeros_pass(rng):
    """Counts and their rates, dry days, and things that most features have none of."""
    for n in [30, 100, 1000] * 30:
        people, rain = rng.lognormal(8, 1, n).round(), rng.gamma(0.8, 9, n) * (rng.random(n) < 0.7)
        deaths = rng.poisson(people / 1000)
        pool = rng.uniform(400, 750, n).round() * (rng.random(n) < 0.1)
        columns = {
            "deaths": deaths,
            "rain": rain,
            "pool": pool,
            "people": people,
            "rate": deaths / people,
        }
        table = pd.DataFrame(columns | {"flag": rng.integers(0, 2, n), "trend": np.arange(n)})
        assert len(ValueReader().read_all(table, [(name, "auto") for name in table]).value) == 7


def real_tables():
    import statsmodels.datasets

    paths = [*REFERENCE.glob("*.gpkg"), *EXAMPLES.glob("*.shp"), EXAMPLES / "countries.gpkg"]
    tables = {path.name: gpd.read_file(path, layer=0) for path in paths}
    for name in (
        "anes96",
        "ccard",
        "cpunish",
        "fair",
        "fertility",
        "macrodata",
        "modechoice",
        "randhie",
        "star98",
    ):
        tables[name] = getattr(statsmodels.datasets, name).load_pandas().data
    return tables


def test_no_field_of_real_data_is_stopped():
    for title, table in real_tables().items():
        numbers = {name: x.to_numpy(float) for name, x in table.select_dtypes("number").items()}
        assert [name for name, x in numbers.items() if placeholders.zero_lies_apart(x)] == [], title
        assert [
            name for name, x in numbers.items() if placeholders.find_placeholders(x)[0]
        ] == [], title
        with_zeros = [name for name, x in numbers.items() if (x == 0).any()]
        # star98 has products of its fields, which make a model only beside another field.
        other = ["PERSPENK"] if title == "star98" else []
        for names in [
            numbers,
            *itertools.combinations(with_zeros, 2),
            *itertools.combinations(with_zeros, 3),
        ]:
            assert placeholders.zeroed_together({n: numbers[n] for n in [*names, *other]}) == [], (
                title
            )


def test_every_doubt_is_listed_at_once():
    frame = scattered(30).astype({"a": str, "b": str})
    frame.loc[1, "y"], frame.loc[2:4, "a"] = -9999, ["Suppressed", "not known", "-999"]
    frame.loc[5, "b"] = "<0.5"
    with pytest.raises(gr.DataError) as stop:
        gr.ols(frame, "y ~ a + b")
    assert '--missing -9999 --missing Suppressed --missing "not known" --missing -999 ' in str(
        stop.value
    )
    assert "--limits half" in str(stop.value)
    fit = gr.ols(frame, "y ~ a + b", missing=[-9999, -999, "Suppressed", "not known"], limits="at")
    assert fit.statistics["n"] == 26


@pytest.mark.parametrize(
    "marks",
    [["<0.01"], ["Suppressed"], ["Suppressed", "Missing"], ["12 (Unreliable)", "7 (Unreliable)"]],
)
def test_mostly_marks_are_no_category(marks):
    column = ["0.5", "1.25", "3", "8", *marks * 10]
    with pytest.raises(gr.DataError, match=r"C\(v\)"):
        values(column)
    assert values(column, missing=tuple(marks)).dropna().tolist() == [0.5, 1.25, 3, 8]


@pytest.mark.parametrize(
    "column", [["<5", "5-10", "10-20", ">20"], ["A", "B", "C", "1"], ["1a", "1b", "2a", "2"]]
)
def test_bands_and_classes_stay_categories(column):
    assert len(values(column * 3).cat.categories) == 4


@pytest.mark.parametrize(
    ("limits", "meant"),
    [("at", [0.5, 2500, 250_000, 99, 1.5]), ("half", [0.25, 1250, 250_000, 99, 1.5])],
)
def test_limits(limits, meant):
    assert values(["< 0.5", "2,500-", "250,000+", "≥99", "1.5"], limits=limits).tolist() == meant
    assert values(["<0,5", "1,25"], limits=limits).tolist() == [meant[0], 1.25]


def test_trailing_minus_signs_are_no_limits():
    with pytest.raises(gr.DataError, match="should hold a number, but has '5-'"):
        values(["5-", "6-", "7", "8", "9"], limits="at")


def test_full_width_digits():
    assert values(["\uff0d\uff11\uff0e\uff15", "2"]).tolist() == [-1.5, 2]


def test_flags():
    read_as = values(["5.8 u", ":", ": c", "6.1 bep ", "7 (p)", "8"])
    close(read_as, [5.8, np.nan, np.nan, 6.1, 7, 8])
    with pytest.raises(gr.DataError, match="'5 km'"):
        values(["5 km", "6", "7"])


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_two_unicode_forms_are_one_level(dtype):
    composed, decomposed = (normalize(form, "Café") for form in ("NFC", "NFD"))
    frame = scattered().assign(k=pd.Series([composed, decomposed, "Bar"] * 20, dtype=dtype))
    clean = gr.ols(frame.assign(k=[composed, composed, "Bar"] * 20), "y ~ k")
    close(gr.ols(frame, "y ~ k").coefficients["estimate"], clean.coefficients["estimate"])
    for word in (composed, decomposed):
        assert gr.ols(frame, "y ~ a", where=f"k = '{word}'").statistics["n"] == 40
        assert len(gr.ols(frame, f"y ~ C(k, ref = '{word}')").coefficients) == 2
        assert clean.predict({"k": word}).statistics["n"] == 1


@pytest.mark.parametrize("crs", [4326, 3857, 32633])
def test_failed_geocodes_have_no_location_but_are_kept_as_stored(crs, tmp_path):
    frame = scattered().to_crs(crs)
    frame.loc[[3, 9], "geometry"] = shapely.Point(0, 0)
    fit, without = gr.lag(frame, "y ~ a"), gr.lag(frame.drop([3, 9]), "y ~ a")
    close(fit.statistics["rho"], without.statistics["rho"])
    assert "No location for features 3 and 9" in notes_of(fit)
    for copy in (fit.to_geodataframe(), gpd.read_file(fit.write(tmp_path / "a.fgb").path)):
        assert copy.geometry.equals(frame.geometry)


def test_a_failed_geocode_among_the_worlds_capitals():
    points = gpd.read_file(REFERENCE / "world.gpkg").representative_point().to_crs(4326)
    assert read(made_up([shapely.Point(0, 0), *points], 4326)).geometry[0] is None


@pytest.mark.parametrize(
    ("step", "start", "crs"), [(5, -10, 4326), (1, 0, 4326), (100, 0, 3857), (1, 0, None)]
)
def test_the_origin_of_a_grid_is_a_place(step, start, crs):
    x, y = np.meshgrid(*[start + step * np.arange(6)] * 2)
    assert said(read(made_up(shapely.points(x.ravel(), y.ravel()), crs))) == ""

"""What every model promises: awkward rows change nothing, and each output works."""

import json

import geopandas as gpd
import pandas as pd
import pytest

import geo_regress as gr
from geo_regress.options import MODELS
from tests.support import ROOT, close, run, run_json
from tests.support.contract import RESPONSES, WRITTEN, fitted, formula, layer

pytestmark = pytest.mark.parametrize("model", MODELS)


def test_each_feature_has_a_row_and_nulls_a_reason(model):
    features = fitted(model).features
    assert features["why_unused"].dropna().to_dict() == {5: "no a", 9: "no kind"}
    assert features[WRITTEN].isna().any(axis=1).to_numpy().nonzero()[0].tolist() == [5, 9]
    assert fitted(model).statistics["n"] == len(layer()) - 2
    assert fitted(model).checks["moran"].status != "not_applicable"
    names = [field.short_name for field in fitted(model).fields.values()]
    assert len({name.lower() for name in names}) == len(names)
    assert all(name.isascii() and len(name) <= 10 for name in names)


def test_row_order_and_text_ids_change_nothing(model):
    shuffled = layer().rename(index="id {}".format).sample(frac=1, random_state=1)
    fit, clean = getattr(gr, model)(shuffled, formula(model)), fitted(model)
    columns = ["estimate", "std_error"]
    close(fit.coefficients[columns], clean.coefficients[columns], 1e-5)
    close(
        fit.features.loc[layer().index.map("id {}".format), WRITTEN],
        clean.features[WRITTEN],
        1e-5,
        1e-6,
    )
    close(fit.checks["moran"].statistic, clean.checks["moran"].statistic, 1e-5, 1e-7)


def test_every_output_from_the_shell(model, tmp_path):
    layer().to_file(path := tmp_path / "in.gpkg")
    files = {"-o": "out.shp", "--map": "map.html", "--report": "report.html"}
    files |= {"--save-model": "model.json", "--coefficients": "c.csv", "--diagnostics": "d.csv"}
    flags = [part for flag, name in files.items() for part in (flag, tmp_path / name)]
    printed = run_json(model, path, formula(model), *flags, "--extra-fields", "all")
    written = gpd.read_file(tmp_path / "out.shp")[[printed["fields"][name] for name in WRITTEN]]
    close(written, fitted(model).features[WRITTEN], 1e-6)
    assert all((tmp_path / name).stat().st_size for name in files.values())
    predicted = run_json("predict", tmp_path / "model.json", path, "--set", "b = b + 1")
    assert predicted["tables"]["change"][0]["estimate"] < 0
    for more in ([], ["--full"]):
        lines = run(model, path, formula(model), *more).stdout.splitlines()
        assert [line for line in lines if len(line) > 80 and str(path) not in line] == []


def test_python_outputs(model):
    fit = fitted(model)
    assert json.loads(json.dumps(fit.to_dict()))["model"] == fit.model
    assert "<script>" not in fit._repr_html_() and "</script>" not in fit._repr_html_()
    assert set(WRITTEN) <= set(fit.to_geodataframe())
    table = fit.explain()
    total = table["average"] + table.filter(like="by ").sum(axis=1)
    if fit.explanation().contribution_scale is None:
        close(total, table["estimated"], 1e-6)
    else:
        assert total.corr(table["estimated"], method="spearman") == pytest.approx(1)


def test_a_saved_model_predicts_as_the_fit_does(model, tmp_path):
    fit = fitted(model)
    saved = gr.load_model(fit.save_model(tmp_path / "model.json"))
    close(saved.predict(layer())["estimated"], fit.features["estimated"], 1e-4, 1e-4)
    new = layer()[20:25].drop(columns=["y", *RESPONSES.values()])
    new.geometry = new.translate(30, 30)
    pd.testing.assert_frame_equal(saved.predict(new).features, fit.predict(new).features)
    close(saved.predict(new.to_crs(4326))["estimated"], saved.predict(new)["estimated"], 1e-4)
    assert saved.predict(new)["estimated"].notna().all()


def test_a_damaged_saved_model_is_refused(model, tmp_path):
    record = json.loads(fitted(model).save_model(path := tmp_path / "model.json").read_text())
    for name in record["estimator"]:
        path.write_text(
            json.dumps(record | {"estimator": record["estimator"] | {name: [[[1]], "x"]}})
        )
        with pytest.raises(gr.DataError, match="damaged"):
            gr.load_model(path)


def test_a_model_saved_in_version_1_still_opens(model):
    saved = gr.load_model(ROOT / "tests" / "data" / "models" / f"contract-{model}-version-1.json")
    close(saved.predict(layer())["estimated"], fitted(model).features["estimated"], 1e-3, 1e-3)


def test_validation_and_comparison(model):
    fit = getattr(gr, model)(layer(), formula(model), validate=True)
    scores = fit.tables["cross_validation"]
    assert (scores["n"] > 0.9 * len(layer())).all() and (scores["r2"] > 0).all()
    smaller = getattr(gr, model)(layer().dropna(), formula(model).replace(" + b", ""))
    assert " b " in repr(gr.compare(smaller, fitted(model))).replace("\n", " ")

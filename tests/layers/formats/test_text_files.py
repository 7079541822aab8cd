"""Text in each encoding, separator and number format in which people save it."""

import numpy as np
import pytest

import geo_regress as gr
from geo_regress.layers.values.reader import ValueReader
from tests.support import refusal, run_json
from tests.support.layers import add_results, read, said, save, towns

NAMES = [
    ("cp1252", "München,Köln,Düsseldorf,Gießen,Berlin"),
    ("cp1252", "Orléans,Besançon,Nîmes,Paris,Sète"),
    ("cp1252", "São Paulo,Brasília,Goiânia,Maceió,Natal"),
    ("cp1252", "Côte d’Ivoire,Curaçao,Chad,Mali,Peru"),
    ("cp1250", "Łódź,Kraków,Gdańsk,Wrocław,Poznań"),
    ("cp1251", "Москва,Казань,Самара,Омск,Пермь"),
    ("cp932", "東京都,大阪府,北海道,京都府,青森県"),
    ("utf-8", "Łódź,Café,Омск,東京都,Ulm"),
]


def numbers(path, field):
    layer = read(path)
    return (
        ValueReader(decimal=layer.source.decimal).read(layer.table[field], "number").value.tolist()
    )


@pytest.mark.parametrize(("encoding", "names"), [*NAMES, ("utf-16", NAMES[-1][1])])
def test_a_csv_in_any_encoding(encoding, names, tmp_path):
    path, names = tmp_path / "a.csv", names.split(",") * 4
    towns(20).drop(columns="geometry").assign(name=names).to_csv(
        path, index=False, encoding=encoding
    )
    layer = read(path)
    assert layer.table["name"].tolist() == names
    assert (f"read as {encoding}" in said(layer)) == encoding.startswith("cp")
    assert names[0] in add_results(path, tmp_path / "b.csv").path.read_text(encoding)


@pytest.mark.parametrize(("encoding", "names"), NAMES)
@pytest.mark.parametrize("suffix", [".shp", ".dbf"])
def test_a_table_that_declares_no_code_page(encoding, names, suffix, tmp_path):
    names = names.split(",") * 4
    path = save(towns(20).assign(name=names), tmp_path / "a.shp", encoding=encoding)
    for part in [".cpg", *([".shp", ".shx"] if suffix == ".dbf" else [])]:
        path.with_suffix(part).unlink()
    layer = read(path.with_suffix(suffix))
    assert layer.table["name"].tolist() == names
    assert (f"read as {encoding}" in said(layer)) == encoding.startswith("cp")


@pytest.mark.parametrize(
    ("cpg", "driver", "encoding", "name"),
    [
        ("ANSI 1252", 0, "cp1252", "Sœur € ’"),
        ("OEM 866", 0, "cp866", "Омск"),
        ("1251", 0x57, "cp1251", "Омск"),
        ("88592", 0, "iso-8859-2", "Łódź"),
        ("65001", 0, "utf-8", "Łódź"),
        ("SJIS", 0, "cp932", "東京"),
        (None, 0x57, "cp1252", "Sœur € ’"),
        ("System", 0x26, "cp866", "Омск"),
    ],
)
def test_declared_code_pages(cpg, driver, encoding, name, tmp_path):
    path = save(towns().assign(name=name), tmp_path / "a.shp", encoding=encoding)
    path.with_suffix(".cpg").write_text(cpg or "")
    table = bytearray(path.with_suffix(".dbf").read_bytes())
    table[29] = driver
    path.with_suffix(".dbf").write_bytes(table)
    add_results(path, reason=name)
    layer = read(path)
    assert layer.table.loc[0, ["name", "why_unused"]].tolist() == [name, name] and not said(layer)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("v;w\n950;1\n1.200;2\n3.456;3\n", [950, 1200, 3456]),
        ("v;w\n2.345;1,5\n1.201;2\n", [2345, 1201]),
        ("v;w\n2.345;0.5\n1.201;2\n", [2.345, 1.201]),
        ("v;w\n1.234.567;1\n1.201;2\n", [1234567, 1201]),
        ("v,w\n2.345,1\n1.200,2\n", [2.345, 1.2]),
        ("v,w\n950,1\n1.200,2\n0.5,3\n", [950, 1.2, 0.5]),
        ("v;w\n950;1\n1.201;2\n", None),
        ("v;w\n950;15.25\n1.200;2\n", None),
        ("v\tw\n950\t1\n1.200\t2\n", None),
    ],
)
def test_points_that_may_group_thousands(text, meant, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    if meant:
        assert numbers(path, "v") == meant
    else:
        with pytest.raises(gr.DataError, match="--decimal comma"):
            numbers(path, "v")


@pytest.mark.parametrize(
    "text",
    [
        "name  v    w\nAsh   1.5  3 \n Elm 12.25 4\n",
        '"name" "v" "w"\n"1" "Red ash" 1.5 3\n"2" "Elm" 12.25 4\n',
        "name v w\nAsh 1,5 3\nElm 12,25 4\n",
        "Trees of 2024\n\nname v w x\nAsh 1.5 3 1\nElm 12.25 4 2\n",
        "tree name,v\nAsh 1,1.5\nElm 2,12.25\n",
    ],
)
def test_spaces_between_columns(text, tmp_path):
    (path := tmp_path / "a.txt").write_text(text)
    assert numbers(path, "v") == [1.5, 12.25]


ROWS = "".join(f"Area {n},{10 * n},{n}.5,{n}.25,{n}.75\n" for n in range(1, 7))
HEADER, TOTAL = "name,cases,rate,low,high\n", "Total,210,3.5,3,4\n"


@pytest.mark.parametrize(
    "text",
    [
        *(
            HEADER + ROWS + TOTAL + footer
            for footer in ("---\n", "Notes:\n1\n", "Provisional\n", "Source:,CDC\n")
        ),
        HEADER + ROWS + "---\n" + TOTAL + "***\nSee the notes\n",
        "name,cases\n" + "".join(f"A{n},{10 * n}\n" for n in range(1, 7)) + "Total,210\nNotes:\n",
        HEADER + "Ruritania,210,24,22.5,25.5\n" + ROWS,
        "Notes,"
        + HEADER
        + ROWS.replace("Area", ",Area").replace(",Area 3", "Total,,30,2,1,3\n,Area 3")
        + "Total,,210,3,2,4\n---\n",
    ],
)
def test_totals_are_no_features(text, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    assert numbers(path, "cases") == [10, 20, 30, 40, 50, 60]


def test_a_last_feature_with_only_a_name_stays(tmp_path):
    (path := tmp_path / "a.csv").write_text(HEADER + ROWS + "Zennor\n")
    assert read(path).table["name"].iloc[-1] == "Zennor"


@pytest.mark.parametrize("pair", [("x", "y"), ("POINT_X", "POINT_Y"), ("Easting", "Northing")])
def test_xy_is_suggested(pair, tmp_path):
    rows = np.random.default_rng(0).uniform(1, 99, (30, 4))
    np.savetxt(
        path := tmp_path / "a.csv",
        rows,
        delimiter=",",
        header=f"{pair[0]},{pair[1]},v,a",
        comments="",
    )
    advice = f"--xy {pair[0]} {pair[1]}"
    assert advice in " ".join(run_json("ols", path, "v ~ a")["notes"])
    assert advice in refusal("lag", path, "v ~ a") and advice in refusal("gwr", path, "v ~ a")
    for output in ("--map", tmp_path / "m.html"), ("-o", tmp_path / "m.shp"):
        assert advice in refusal("ols", path, "v ~ a", *output)
    assert run_json("ols", path, f"{pair[1]} ~ {pair[0]}")["notes"] == []


def test_a_space_after_the_last_quotation_mark(tmp_path):
    (path := tmp_path / "a.csv").write_text('"w","v" \n"Ash",1.5\n"Elm","2" \n')
    assert numbers(path, "v") == [1.5, 2]

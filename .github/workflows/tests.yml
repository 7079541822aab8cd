name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  systems:
    # Tests that need QGIS, Chromium or GDAL's programs skip here.
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test]"
      - name: The README's job, twice, and then in place
        shell: bash
        run: |
          cp example_layers/stores.gpkg own.gpkg
          formula="sales ~ median_age + income + dist_retail + dist_transit"
          for _ in 1 2; do
            geo-regress ols own.gpkg "$formula" --order-by opened -o fit.gpkg --map m.html --overwrite
          done
          geo-regress ols own.gpkg "$formula" --in-place
      - run: python -m pytest -q -n auto --ignore tests/outputs/web --ignore tests/qgis_plugin

  everything:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/lowest

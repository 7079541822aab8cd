"""The model functions, for editors and type checkers.

`python -m tests.support.stubs` writes this from the declared options.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from geo_regress.api.fit import Fit

def ols(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    errors: str | None = ...,
    weight_by: str | None = ...,
) -> Fit:
    """Fit ordinary or weighted least squares.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    errors : str, default 'classic'
        Standard errors: classic, hc0, hc1, hc2, hc3, cluster:FIELD or conley:DIST.
    weight_by : str, optional
        Weighted least squares: larger means more reliable.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.ols("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def spatial(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
) -> Fit:
    """Choose among ols, slx, lag, error and durbin, and say why.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.spatial("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def lag(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    method: Literal["ml", "gm"] | None = ...,
) -> Fit:
    """Fit a model where the response spills over to neighbours.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    method : Literal["ml", "gm"], default 'ml'
        Maximum likelihood, or generalised moments, which are robust to unequal variance.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.lag("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def error(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    method: Literal["ml", "gm"] | None = ...,
) -> Fit:
    """Fit a model where neighbours share an unmeasured cause.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    method : Literal["ml", "gm"], default 'ml'
        Maximum likelihood, or generalised moments, which are robust to unequal variance.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.error("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def durbin(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    method: Literal["ml", "gm"] | None = ...,
) -> Fit:
    """Fit a model where response and predictors both spill over.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    method : Literal["ml", "gm"], default 'ml'
        Maximum likelihood, or generalised moments, which are robust to unequal variance.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.durbin("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def slx(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    errors: str | None = ...,
) -> Fit:
    """Fit least squares with the neighbours' predictors too.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    errors : str, default 'classic'
        Standard errors: classic, hc0, hc1, hc2, hc3, cluster:FIELD or conley:DIST.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.slx("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def sarar(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
) -> Fit:
    """Fit a model with both spillover and shared errors.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.sarar("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def poisson(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    errors: str | None = ...,
    exposure: str | None = ...,
) -> Fit:
    """Fit counts, or rates of events.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    errors : str, default 'auto'
        Standard errors: auto, quasi, classic, hc0, hc1, hc2, hc3, cluster:FIELD or conley:DIST.
        auto is robust if the counts are overdispersed, and otherwise classic.
    exposure : str, optional
        Model a rate: the count for each unit of this, such as population.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.poisson("stores.gpkg", "count(stores) ~ rent", layer="districts")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def negbin(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    errors: str | None = ...,
    exposure: str | None = ...,
) -> Fit:
    """Fit counts or rates that vary more than Poisson counts do.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    errors : str, default 'classic'
        Standard errors: classic, hc0, hc1, hc2, hc3, cluster:FIELD or conley:DIST.
    exposure : str, optional
        Model a rate: the count for each unit of this, such as population.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.negbin("stores.gpkg", "parking ~ log(frontage)")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def logistic(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    errors: str | None = ...,
) -> Fit:
    """Fit a yes/no response.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    errors : str, default 'classic'
        Standard errors: classic, hc0, hc1, hc2, hc3, cluster:FIELD or conley:DIST.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.logistic("stores.gpkg", "sales > 1e6 ~ income")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def gwr(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    scheduler: Any = ...,
    kernel: Literal["bisquare", "gaussian", "exponential"] | None = ...,
    bandwidth: str | float | Sequence[str | float] | None = ...,
    fixed: bool | None = ...,
    criterion: Literal["aicc", "cv"] | None = ...,
    global_: str | float | Sequence[str | float] | None = ...,
    local: str | float | Sequence[str | float] | None = ...,
) -> Fit:
    """Fit effects that change from place to place.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    scheduler : Any, optional
        Run on the Dask cluster at this address, such as tcp://host:8786.
    kernel : Literal["bisquare", "gaussian", "exponential"], default 'bisquare'
        How a neighbour's weight falls with distance.
    bandwidth : str | float | Sequence[str | float], optional
        A number of neighbours, or a distance such as 5km.
        For mgwr, repeat it for each local coefficient in order.
        Default: search for the best.
    fixed : bool, optional
        The bandwidth is a distance, not a number of neighbours.
    criterion : Literal["aicc", "cv"], default 'aicc'
        What the search minimises: AICc, or the leave-one-out error.
    global_ : str | float | Sequence[str | float], optional
        Give this term one coefficient everywhere.
        Takes several.
    local : str | float | Sequence[str | float], optional
        Let a category or a sparse 0/1 field vary too.
        Takes several.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.gwr("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

def mgwr(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    layer: str | None = ...,
    xy: tuple[str, str] | list[str] | None = ...,
    crs: Any = ...,
    encoding: str | None = ...,
    where: str | None = ...,
    missing: str | float | Sequence[str | float] | None = ...,
    keep: str | float | Sequence[str | float] | None = ...,
    limits: Literal["at", "half"] | None = ...,
    label: str | None = ...,
    decimal: Literal["point", "comma"] | None = ...,
    dates: Literal["dmy", "mdy"] | None = ...,
    weights: Any = ...,
    weights_id: str | None = ...,
    weights_style: Literal["row", "raw"] | None = ...,
    islands: Literal["attach", "keep"] | None = ...,
    tolerance: Any = ...,
    seed: int | None = ...,
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None = ...,
    validate: bool | None = ...,
    order_by: str | None = ...,
    group_by: str | None = ...,
    scheduler: Any = ...,
    kernel: Literal["bisquare", "gaussian", "exponential"] | None = ...,
    bandwidth: str | float | Sequence[str | float] | None = ...,
    fixed: bool | None = ...,
    criterion: Literal["aicc", "cv"] | None = ...,
    global_: str | float | Sequence[str | float] | None = ...,
    local: str | float | Sequence[str | float] | None = ...,
) -> Fit:
    """Fit effects that each change at their own scale.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        In R's notation, such as "sales ~ age + log(income)".
    y, x : str and list of str, optional
        Instead of a formula, the response and the predictors, taken literally.
    layer : str, optional
        The layer or sheet, if the file has several.
    xy : tuple[str, str] | list[str], optional
        The coordinate columns of a table.
    crs : Any, optional
        The CRS, if the file's is absent or wrong: EPSG:4326, say, or none.
    encoding : str, optional
        The text encoding, such as cp1252, if it is misread.
    where : str, optional
        Use only the features that pass this filter.
    missing : str | float | Sequence[str | float], optional
        A value that means missing, such as -9999, or FIELD=VALUE for one field.
        Takes several.
    keep : str | float | Sequence[str | float], optional
        A value that looks like a placeholder but is real.
        Takes several.
    limits : Literal["at", "half"], optional
        Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.
    label : str, optional
        What to call features in text and pages; none uses ids.
        Default: a plain name field.
    decimal : Literal["point", "comma"], optional
        The decimal mark, if text such as 1,234 is unclear.
    dates : Literal["dmy", "mdy"], optional
        The order of day and month, if 01/02/2024 is unclear.
    weights : Any, optional
        queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf file.
        Default: queen for polygons that touch, otherwise knn:8.
    weights_id : str, optional
        The field that holds a weights file's ids.
    weights_style : Literal["row", "raw"], default 'row'
        Scale each feature's weights to sum to 1, or leave them raw.
    islands : Literal["attach", "keep"], default 'attach'
        Attach a feature with no neighbours to its nearest, or keep it alone.
    tolerance : Any, optional
        Polygons this close count as touching.
        Default: 1cm.
    seed : int, optional
        The seed of random draws.
    with_ : Mapping[str, Any] | str | Sequence[str | tuple[str, Any]], optional
        Where to find a layer that the formula names, as in distance(NAME).
        Takes several.
    validate : bool, optional
        Cross-validate, and try each conclusion under other choices.
    order_by : str, optional
        The date or number that orders features for Durbin-Watson.
    group_by : str, optional
        In a panel, the entity that is observed repeatedly.
    scheduler : Any, optional
        Run on the Dask cluster at this address, such as tcp://host:8786.
    kernel : Literal["bisquare", "gaussian", "exponential"], default 'bisquare'
        How a neighbour's weight falls with distance.
    bandwidth : str | float | Sequence[str | float], optional
        A number of neighbours, or a distance such as 5km.
        For mgwr, repeat it for each local coefficient in order.
        Default: search for the best.
    fixed : bool, optional
        The bandwidth is a distance, not a number of neighbours.
    criterion : Literal["aicc", "cv"], default 'aicc'
        What the search minimises: AICc, or the leave-one-out error.
    global_ : str | float | Sequence[str | float], optional
        Give this term one coefficient everywhere.
        Takes several.
    local : str | float | Sequence[str | float], optional
        Let a category or a sparse 0/1 field vary too.
        Takes several.

    Returns
    -------
    Fit
        Print it for the summary.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.mgwr("stores.gpkg", "sales ~ income + dist_retail")
    >>> fit.coefficients.index[0]
    'Intercept'
    """

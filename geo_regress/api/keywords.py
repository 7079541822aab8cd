"""The `**options` of the API, for editors and type checkers.

`python -m tests.support.stubs` writes this from the declared options.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict


class SourceKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None


class SpatialKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None
    where: str | None
    missing: str | float | Sequence[str | float] | None
    keep: str | float | Sequence[str | float] | None
    limits: Literal["at", "half"] | None
    label: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    weights: Any
    weights_id: str | None
    weights_style: Literal["row", "raw"] | None
    islands: Literal["attach", "keep"] | None
    tolerance: Any
    seed: int | None


class OlsKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None
    where: str | None
    missing: str | float | Sequence[str | float] | None
    keep: str | float | Sequence[str | float] | None
    limits: Literal["at", "half"] | None
    label: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    weights: Any
    weights_id: str | None
    weights_style: Literal["row", "raw"] | None
    islands: Literal["attach", "keep"] | None
    tolerance: Any
    seed: int | None
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    validate: bool | None
    order_by: str | None
    group_by: str | None
    errors: str | None
    weight_by: str | None


class PredictKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None
    where: str | None
    missing: str | float | Sequence[str | float] | None
    keep: str | float | Sequence[str | float] | None
    limits: Literal["at", "half"] | None
    label: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    weights: Any
    weights_id: str | None
    weights_style: Literal["row", "raw"] | None
    islands: Literal["attach", "keep"] | None
    tolerance: Any
    seed: int | None
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    field: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    set: str | float | Sequence[str | float] | None
    set_where: str | None
    add: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    level: float | None


class SearchKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None
    where: str | None
    missing: str | float | Sequence[str | float] | None
    keep: str | float | Sequence[str | float] | None
    limits: Literal["at", "half"] | None
    label: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    weights: Any
    weights_id: str | None
    weights_style: Literal["row", "raw"] | None
    islands: Literal["attach", "keep"] | None
    tolerance: Any
    seed: int | None
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    order_by: str | None
    group_by: str | None
    scheduler: Any
    max_terms: int | None
    force: str | float | Sequence[str | float] | None
    sign: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    top: int | None
    max_models: int | None
    min_adj_r2: float | None
    max_p: float | None
    max_vif: float | None
    min_jarque_bera_p: float | None
    min_koenker_p: float | None
    min_moran_p: float | None


class CompareKeywords(TypedDict, total=False):
    layer: str | None
    xy: tuple[str, str] | list[str] | None
    crs: Any
    encoding: str | None
    where: str | None
    missing: str | float | Sequence[str | float] | None
    keep: str | float | Sequence[str | float] | None
    limits: Literal["at", "half"] | None
    label: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    weights: Any
    weights_id: str | None
    weights_style: Literal["row", "raw"] | None
    islands: Literal["attach", "keep"] | None
    tolerance: Any
    seed: int | None
    with_: Mapping[str, Any] | str | Sequence[str | tuple[str, Any]] | None
    order_by: str | None
    group_by: str | None
    errors: str | None
    weight_by: str | None
    exposure: str | None


class WriteKeywords(TypedDict, total=False):
    prefix: str | None
    replace_fields: bool | None
    extra_fields: str | float | Sequence[str | float] | None


class PageKeywords(TypedDict, total=False):
    context: Any
    basemap: Any
    basemap_attribution: str | None
    open: bool | None

"""The options for reading a layer, finding neighbours, predicting, writing fields and pages."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from geo_regress.errors import UsageError
from geo_regress.options.declaring import Options, Pairs, option

FieldRole = Literal["number", "category"]


@dataclass(frozen=True, kw_only=True)
class SourceOptions(Options):
    """Which layer to open, and how."""

    layer: str | None = option("Input", "NAME", "The layer or sheet, if the file has several.")
    xy: tuple[str, str] | None = option(
        "Input", "XFIELD YFIELD", "The coordinate columns of a table.", kind="field_pair"
    )
    crs: str | None = option(
        "Input", "CRS", "The CRS, if the file's is absent or wrong: EPSG:4326, say, or none."
    )
    encoding: str | None = option(
        "Input", "NAME", "The text encoding, such as cp1252, if it is misread."
    )


@dataclass(frozen=True, kw_only=True)
class InputOptions(SourceOptions):
    """Which features to use, and how to read their values."""

    where: str | None = option("Input", "SQL", "Use only the features that pass this filter.")
    missing: tuple[str, ...] = option(
        "Input",
        "VALUE",
        "A value that means missing, such as -9999, or FIELD=VALUE for one field. Repeatable.",
        (),
        "texts",
    )
    keep: tuple[str, ...] = option(
        "Input",
        "VALUE",
        "A value that looks like a placeholder but is real. Repeatable.",
        (),
        "texts",
    )
    limits: str | None = option(
        "Input",
        "",
        "Read values such as <0.5 and 250,000+ at their limit, or a lower limit as half of it.",
        choices=("at", "half"),
    )
    label: str | None = option(
        "Input",
        "FIELD|none",
        "What to call features in text and pages; none uses ids. Default: a plain name field.",
    )
    decimal: str | None = option(
        "Input",
        "",
        "The decimal mark, if text such as 1,234 is unclear.",
        choices=("point", "comma"),
    )
    dates: str | None = option(
        "Input", "", "The order of day and month, if 01/02/2024 is unclear.", choices=("dmy", "mdy")
    )


@dataclass(frozen=True, kw_only=True)
class SpatialOptions(InputOptions):
    """Which features are neighbours."""

    weights: Any = option(
        "Neighbours",
        "SCHEME",
        "queen, rook, knn:K, band:DIST, idw:DIST, delaunay, or a .gal, .gwt, .kwt, .swm or .dbf "
        "file. Default: queen for polygons that touch, otherwise knn:8.",
        names_files=True,
    )
    weights_id: str | None = option(
        "Neighbours", "FIELD", "The field that holds a weights file's ids.", kind="field"
    )
    weights_style: str = option(
        "Neighbours",
        "",
        "Scale each feature's weights to sum to 1, or leave them raw.",
        "row",
        choices=("row", "raw"),
    )
    islands: str = option(
        "Neighbours",
        "",
        "Attach a feature with no neighbours to its nearest, or keep it alone.",
        "attach",
        choices=("attach", "keep"),
    )
    tolerance: str | float | None = option(
        "Neighbours", "DIST", "Polygons this close count as touching. Default: 1cm."
    )
    seed: int = option("Inference", "N", "The seed of random draws.", 0, "integer")


@dataclass(frozen=True, kw_only=True)
class FormulaOptions(SpatialOptions):
    """What it takes to work out a formula's terms."""

    with_: Pairs = option(
        "Input",
        "NAME=PATH",
        "Where to find a layer that the formula names, as in distance(NAME). Repeatable.",
        (),
        "pairs",
        names_files=True,
    )


@dataclass(frozen=True, kw_only=True)
class PredictOptions(FormulaOptions):
    field: Pairs = option(
        "Input", "NAME=FIELD", "Read the model's NAME from this field. Repeatable.", (), "pairs"
    )
    set: tuple[str, ...] = option(
        "What-if", "TEXT", 'A change, such as "gdp = gdp * 1.5". Repeatable.', (), "texts"
    )
    set_where: str | None = option("What-if", "SQL", "Apply --set only to these features.")
    add: Pairs = option(
        "What-if",
        "NAME=PLACE",
        "Add to a measured layer a point (X,Y in its CRS) or a file's features. Repeatable.",
        (),
        "pairs",
        names_files=True,
    )
    level: float = option("Inference", "PERCENT", "The intervals' coverage.", 95.0, "number")

    def __post_init__(self) -> None:
        if not 0 < self.confidence < 1:
            raise UsageError(f"--level must be a percentage, such as 95, not {self.level:g}.")

    @property
    def confidence(self) -> float:
        return self.level if self.level < 1 else self.level / 100


@dataclass(frozen=True, kw_only=True)
class ModelOptions(FormulaOptions):
    """What every model takes."""

    needs_geometry: ClassVar[bool] = False
    """Whether a feature with none must be left out."""

    validate: bool = option(
        "Inference",
        "",
        "Cross-validate, and try each conclusion under other choices.",
        False,
        "flag",
    )
    order_by: str | None = option(
        "Time", "FIELD", "The date or number that orders features for Durbin-Watson.", kind="field"
    )
    group_by: str | None = option(
        "Time", "FIELD", "In a panel, the entity that is observed repeatedly.", kind="field"
    )

    def __post_init__(self) -> None:
        if self.group_by is not None and self.order_by is None:
            raise UsageError(
                "--group-by needs --order-by, the field that puts each group in order."
            )

    def own_fields(self) -> dict[str, FieldRole]:
        """Fields beyond the formula's that a feature needs in order to be used."""
        return {}

    @property
    def weight_field(self) -> str | None:
        """The one of those fields that must also be above zero."""
        return None

    @property
    def standard_errors(self) -> str:
        """The value of `--errors`, or classic for a model that offers no choice."""
        return "classic"

    @property
    def error_kind(self) -> str:
        """The same without its field or distance."""
        return "classic"


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    """For work that is cut into independent blocks."""

    scheduler: Any = option(
        "Cluster", "ADDRESS", "Run on the Dask cluster at this address, such as tcp://host:8786."
    )

    def changed(self) -> dict[str, Any]:
        """Where the work ran is no part of its result."""
        return {name: value for name, value in super().changed().items() if name != "scheduler"}


@dataclass(frozen=True, kw_only=True)
class WriteOptions(Options):
    """How the new fields are named and written."""

    prefix: str = option("Output", "TEXT", "Put this before each new field's name.", "")
    replace_fields: bool = option(
        "Output",
        "",
        "Replace fields of the same names, rather than add numbered ones.",
        False,
        "flag",
    )
    extra_fields: tuple[str, ...] = option(
        "Output",
        "NAMES",
        "Write more fields, such as leverage,cooks_d,cluster, or all.",
        (),
        "texts",
    )


@dataclass(frozen=True, kw_only=True)
class PageOptions(Options):
    """What lies behind the features on a map or in a report, and whether to show the page."""

    context: tuple[Any, ...] = option(
        "Map and report",
        "LAYER",
        "A backdrop to embed: a file, or another layer of the input file. Repeatable.",
        (),
        "layers",
        names_files=True,
    )
    basemap: Any = option(
        "Map and report",
        "[NAME|URL]",
        "Start with an online basemap on: OpenTopoMap, another xyzservices provider, or a tile "
        "URL, which goes into the page with any key in it.",
        False,
        "flag_or_text",
    )
    basemap_attribution: str | None = option(
        "Map and report", "TEXT", "The credit to show for a tile URL. Default: its host."
    )
    open: bool = option("Map and report", "", "Open the page in a browser.", False, "flag")

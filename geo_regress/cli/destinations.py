"""The flags that save a result, checked before the work and acted on after it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from geo_regress.cli.shared import Flag, flags, overwrite_flag, page_options, script_flags, take
from geo_regress.errors import UsageError
from geo_regress.journal import collecting
from geo_regress.notes import Note, listing
from geo_regress.options import PageOptions, WriteOptions, flag

if TYPE_CHECKING:
    from geo_regress.api.layer_result import LayerResult
    from geo_regress.layers import Inputs, Source, Written

# For each flag that saves a file: its help, the file's suffix, and the result's method.
FILES: dict[str, tuple[str, str | tuple[str, ...], str]] = {
    "map": ("Save the map, as one offline page.", ".html", "save_map"),
    "report": ("Save the report, with map and charts, as one offline page.", ".html", "report"),
    "save_model": ("Save the model as JSON, for predict and compare.", ".json", "save_model"),
    "coefficients": ("Save the coefficients as CSV.", ".csv", "save_coefficients"),
    "save_weights": (
        "Save the neighbours: .gal or .gwt, or with --weights-id, .swm or .dbf for ArcGIS.",
        (".gal", ".gwt", ".swm", ".dbf"),
        "save_weights",
    ),
    "diagnostics": ("Save the model's figures and checks as CSV.", ".csv", "save_diagnostics"),
}
_PAGES = ("map", "report")
_IN_PLACE_HELP = (
    "Add the new fields to the layer itself. If a crash leaves a -journal file beside a "
    "GeoPackage, never delete it: run geo-regress fields on the GeoPackage to restore it."
)


def destination_flags(files: Sequence[str]) -> list[Flag]:
    return [
        Flag("Output", "-o", "--output", metavar="FILE", help="Write a copy with the new fields."),
        Flag("Output", "--in-place", is_flag=True, help=_IN_PLACE_HELP),
        Flag("Output", "--columns", metavar="FILE", help="Save the new fields alone, as JSON."),
        Flag("Output", "--short-names", is_flag=True, help="Name those as a shapefile needs."),
        overwrite_flag(),
        *flags(WriteOptions),
        *(Flag("Output", flag(name), metavar="FILE", help=FILES[name][0]) for name in files),
        Flag("Output", "--full", is_flag=True, help="Print every figure and table."),
        *script_flags(),
        *flags(PageOptions),
    ]


@dataclass
class Saved:
    names: dict[str, str] = field(default_factory=dict)
    """Of the new fields, as written."""
    notes: tuple[Note, ...] = ()
    messages: list[str] = field(default_factory=list)


class Destinations:
    """A command has only some of these flags."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.output, self.in_place = values.get("output"), values.get("in_place", False)
        self.columns, self.short_names = values.get("columns"), values.get("short_names", False)
        self.overwrite, self.naming = values["overwrite"], take(values, WriteOptions)
        self.files = {name: values[name] for name in FILES if values.get(name) is not None}
        self.page = page_options(values, *(name for name in _PAGES if name in values))
        self.also_reads, self.also_writes = values["also_reads"], values["also_writes"]
        self.where = values["where"]
        self.writes_fields = self.in_place or self.output is not None
        if self.output is not None and self.in_place:
            raise UsageError("Choose one of -o, for a copy, and --in-place.")
        if self.columns is not None and self.writes_fields:
            raise UsageError("--columns takes the place of -o and --in-place. Choose one.")
        if self.columns is None and self.short_names:
            raise UsageError("--short-names applies to --columns. Add --columns FILE.")
        if not self.writes_fields and self.columns is None and any(self.naming.values()):
            raise UsageError(
                "--prefix, --replace-fields and --extra-fields apply to written fields. "
                "Add -o FILE or --in-place."
            )

    def check(self, source: "Source | None", inputs: "Inputs") -> None:
        """Refuse, before the work, what saving would refuse."""
        from geo_regress import layers
        from geo_regress.api.pages import Page, check_output
        from geo_regress.layers.writing.guarding import refuse_over_input, refuse_repeats

        if source is not None and "context" in self.page:
            page = Page.plan(source, self.where, self.page)
            self.page, inputs = vars(page.options), (*inputs, *page.inputs)
        inputs = layers.inputs_of(inputs, self.also_reads)
        paths = [self.output, self.columns, *self.files.values(), *self.also_writes]
        refuse_repeats([layers.user_path(path) for path in paths if path is not None])
        for place in self.also_writes:
            refuse_over_input(layers.Location.of(place), inputs)
        if source is not None and self.writes_fields:
            copy = None if self.output is None else layers.user_path(self.output)
            layers.check_destination(source, copy, overwrite=self.overwrite, inputs=inputs)
        if self.columns is not None:
            check_output(inputs, self.columns, ".json", self.overwrite)
        for name, path in self.files.items():
            check_output(inputs, path, FILES[name][1], self.overwrite)

    def save(self, result: Any) -> Saved:
        from geo_regress.layers import delivering

        saved = Saved()
        with collecting() as told, delivering():
            # The layer goes into place first: it is the write most likely to be refused.
            if written := self._write_fields(result):
                wrote = f"Wrote {listing(written.names.values(), 8)} to {written.path}."
                saved = Saved(dict(written.names), written.notes, [*map(str, written.notes), wrote])
            for name, path in self.files.items():
                options = self.page if name in _PAGES else {}
                path = getattr(result, FILES[name][2])(path, overwrite=self.overwrite, **options)
                saved.messages.append(f"Wrote the {name.removeprefix('save_')} to {path}.")
        notes = tuple(dict.fromkeys(told))
        return Saved(saved.names, saved.notes + notes, [*saved.messages, *map(str, notes)])

    def _write_fields(self, result: "LayerResult") -> "Written | None":
        options = {"overwrite": self.overwrite, **self.naming}
        if self.columns is not None:
            return result.save_columns(self.columns, short_names=self.short_names, **options)
        if self.writes_fields:
            return result.write(self.output, in_place=self.in_place, **options)
        return None

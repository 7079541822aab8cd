"""Writing FlatGeobuf. GDAL reads it unaided."""

from geo_regress.layers.formats.copying import Copy, required_kinds, straighten, write_single_file
from geo_regress.layers.formats.gdal import layers_in as layers_in
from geo_regress.layers.source import Source


def write_copy(copy: Copy, source: Source) -> None:
    kinds = required_kinds(copy, source)
    if kinds.has_z or kinds.has_m:
        straighten(copy, keep_measures=True)
        if len(kinds.names) > 1:
            copy.note("FlatGeobuf cannot keep Z or M values where geometry types are mixed.")
    # An index would reorder the features and has no place for those without geometry.
    write_single_file(copy, source, "FlatGeobuf", SPATIAL_INDEX="NO")

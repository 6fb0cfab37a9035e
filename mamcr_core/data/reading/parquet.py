"""Parquet files. A small one can unpack to any size, so each is measured before it is read."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.limits import MAX_UNPACKED_BYTES, check_shape, check_unpacked_bytes
from mamcr_core.errors import InputError


def read_parquet(data: bytes) -> pd.DataFrame:
    """Reads a Parquet file in batches, and refuses it once it unpacks to more than the limit."""
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        chunks = [about.row_group(i).column(j) for i in range(about.num_row_groups) for j in range(about.num_columns)]
        widths = {column.path: max(column.length or 0, 8) for column in about.schema}
        size = sum(max(part.total_uncompressed_size, part.num_values * widths[part.path_in_schema]) for part in chunks)
        check_unpacked_bytes(size)
        # Text is read as a dictionary, so that a long value repeated in every row is held once. Delta encodings
        # cannot be, so they are read in batches that are small enough even if each value is as long as its chunk.
        delta = [part for part in chunks if any(name.endswith("BYTE_ARRAY") for name in part.encodings)]
        coded = sorted(widths.keys() - {part.path_in_schema for part in delta})
        rows = max(MAX_UNPACKED_BYTES // max((part.total_uncompressed_size for part in delta), default=1), 1)
        source = pq.ParquetFile(pa.BufferReader(data), read_dictionary=coded, coerce_int96_timestamp_unit="us")
        batches, size = [], 0
        for group in range(about.num_row_groups):  # nested dictionaries cannot be read across groups
            for batch in source.iter_batches(rows, [group], use_threads=False):
                batches.append(batch)
                check_unpacked_bytes(size := size + sum(map(_text_bytes, batch.columns)))
        cells = pa.Table.from_batches(batches, source.schema_arrow)
        cells.validate(full=True)
        as_saved = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us").schema_arrow
        frame = cells.cast(as_saved).to_pandas(use_threads=False)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError("The Parquet file is damaged or incomplete. Export it again.") from error
    return frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame


def _text_bytes(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type) and values.type.value_type in (pa.string(), pa.binary()):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if values.type in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return int(values.nbytes)
    if pa.types.is_struct(values.type):
        return sum(map(_text_bytes, values.flatten()))
    return _text_bytes(values.values) if pa.types.is_nested(values.type) else 0

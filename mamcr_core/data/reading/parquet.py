"""Parquet files. A small one can unpack to any size, so each is measured before it is read."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.limits import check_shape, check_unpacked_bytes
from mamcr_core.errors import InputError


def read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        chunks = [about.row_group(i).column(j) for i in range(about.num_row_groups) for j in range(about.num_columns)]
        widths = {column.path: max(column.length or 0, 8) for column in about.schema}
        size = sum(max(part.total_uncompressed_size, part.num_values * widths[part.path_in_schema]) for part in chunks)
        check_unpacked_bytes(size)
        # Text is read as a dictionary, so that a long value repeated in every row is held once.
        source = pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(widths))
        cells = source.read(use_threads=False)
        check_unpacked_bytes(sum(_text_bytes(chunk) for column in cells.columns for chunk in column.chunks))
        cells.validate(full=True)
        frame = cells.to_pandas(use_threads=False)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError("The Parquet file is damaged or incomplete. Export it again.") from error
    return frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame


def _text_bytes(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type) and values.type.value_type in (pa.string(), pa.binary()):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_text_bytes, values.flatten()))
    return _text_bytes(values.values) if pa.types.is_nested(values.type) else 0

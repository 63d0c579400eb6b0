"""Reads pandas and polars frames, and Parquet by way of polars."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any, Literal

from rosewire.readers.inputs import of_rows
from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.records.fields import Fields
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.platforms import PLATFORM_KEYS
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader


def library_of(source: object) -> Literal["pandas", "polars"] | None:
    """Names the library whose frame or series this is, if any. It imports neither."""
    if (polars := sys.modules.get("polars")) and isinstance(
        source, polars.DataFrame | polars.LazyFrame | polars.Series
    ):
        return "polars"
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame | pandas.Series):
        return "pandas"
    return None


def frame_reader(source: Any) -> Callable[[RecordReader], Iterator[ReadBatch]] | None:
    """Returns a function that reads the source, or None if it is no frame.

    A series is read as a list, unless its index has the times.
    """
    library = library_of(source)
    if library == "pandas" and source.ndim == 1 and source.index.dtype.kind == "M":
        source = source.to_frame("text")
    if library is None or isinstance(source, sys.modules[library].Series):
        return None
    return partial(_read_polars, source.lazy()) if library == "polars" else partial(_read_pandas, source)


def read_parquet(file: IO[bytes], reader: RecordReader) -> Iterator[ReadBatch]:
    import polars

    try:
        yield from _read_polars(polars.scan_parquet(file), reader)
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise UnclearInputError(f"it cannot be read as Parquet ({error})") from None


def _read_polars(frame: Any, reader: RecordReader) -> Iterator[ReadBatch]:
    import polars

    fields, names = _wanted(frame.collect_schema().names(), reader)
    # Text is a quicker way into Python than datetime objects, and keeps the zone.
    frame = frame.select(polars.selectors.by_name(names)).with_columns(
        polars.selectors.datetime().dt.to_string("iso:strict")
    )
    parts = frame.collect_batches(chunk_size=CHUNK_POSTS)
    return _read_parts((part.to_dict(as_series=False) for part in parts), fields, reader)


def _read_pandas(frame: Any, reader: RecordReader) -> Iterator[ReadBatch]:
    if frame.index.dtype.kind == "M" and frame.index.name is None:
        frame = frame.rename_axis("time")
    frame = frame.set_axis(list(map(str, frame.columns)), axis="columns")
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in frame.columns:
            frame = frame.assign(**{str(name): frame.index.get_level_values(level)})
    fields, names = _wanted(list(dict.fromkeys(frame.columns)), reader)
    if (is_second := frame.columns.duplicated()).any():
        if set(frame.columns[is_second]) & (set(fields) - set(fields.references)):
            raise UnclearInputError("two columns that are needed have the same name")
        frame = frame.loc[:, ~is_second]
    parts = (frame.iloc[start : start + CHUNK_POSTS] for start in range(0, len(frame), CHUNK_POSTS))
    return _read_parts(
        ({name: _pandas_values(part[name]) for name in names} for part in parts), fields, reader
    )


def _pandas_values(series: Any) -> list[Any]:
    values = _plain_objects(series)
    return [
        None if missing else value
        for value, missing in zip(values.tolist(), series.isna().tolist(), strict=True)
    ]


def _plain_objects(series: Any) -> Any:
    if isinstance(series.dtype, sys.modules["pandas"].PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind != "M":
        return series.astype(object)
    try:
        return series.dt.to_pydatetime()
    except ValueError:  # It has Arrow's dates, or years that Python cannot hold.
        return series.astype(str)


def _wanted(names: list[str], reader: RecordReader) -> tuple[Fields, list[str]]:
    fields = reader.choose(tuple(names))
    chosen = [name for name in fields if isinstance(name, str)]
    if not fields.text or not PLATFORM_KEYS.isdisjoint(names) or not set(chosen) <= set(names):
        return fields, names  # What is wanted lies inside structures.
    return fields, [name for name in names if name in chosen]


def _read_parts(
    parts: Iterable[dict[str, list[Any]]], fields: Fields, reader: RecordReader
) -> Iterator[ReadBatch]:
    first = 1
    for columns in parts:
        places = range(first, first + len(next(iter(columns.values()), ())))
        first += len(places)
        is_flat = all(name in columns for name in fields if isinstance(name, str))
        if fields.text and is_flat and PLATFORM_KEYS.isdisjoint(columns):
            batch = reader.read_columns(fields, columns.__getitem__, places)
        else:
            rows = zip(*columns.values(), strict=True)
            batch = reader.read([dict(zip(columns, row, strict=True)) for row in rows], places)
        yield of_rows(batch, places)

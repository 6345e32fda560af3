"""Tables as CSV: UTF-8, commas and decimal points, with nothing that a spreadsheet would run."""

from itertools import chain
from pathlib import Path

import polars as pl

from statujian.domain.frames import distinct_values
from statujian.domain.spellings import look_up

_FORMULA_OR_EMPTY = r"^([=+\-@\t\r]|$)"
_HARMLESS = r"^[+-]?[0-9.,]*$"


def write_csv(rows: pl.LazyFrame, path: Path) -> None:
    with path.open("wb") as file:
        _with_inert_text(rows).sink_csv(file)


def is_csv_of(rows: pl.LazyFrame, path: Path) -> bool:
    """Whether the file is what `write_csv` would write."""
    with path.open("rb") as file:
        header = rows.collect_schema().to_frame().write_csv()
        batches = (batch.write_csv(include_header=False) for batch in _with_inert_text(rows).collect_batches())
        parts = map(str.encode, chain([header], batches))
        return all(file.read(len(part)) == part for part in parts) and not file.read(1)


def _with_inert_text(rows: pl.LazyFrame) -> pl.LazyFrame:
    def as_text(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.with_columns(_as_text(cells) for cells in batch if cells.dtype in (pl.String, pl.Categorical))

    return rows.map_batches(as_text, streamable=True)


def _as_text(cells: pl.Series) -> pl.Series:
    """A leading apostrophe is how a spreadsheet marks text. An empty label is written as nothing, not as `""`."""
    if cells.dtype == pl.Categorical:
        labels = distinct_values(cells).drop_nulls().cast(pl.String)
        texts = _as_text(labels)
        return cells if texts.equals(labels) else look_up(cells, dict(zip(labels, texts, strict=True)), cells.dtype)
    # These sort before the digits, or between those and the letters. To compare is far quicker than to match.
    if not ((cells < "0") | ((cells >= "=") & (cells < "A"))).any():
        return cells
    is_suspect = cells.str.contains(_FORMULA_OR_EMPTY)
    text = pl.when(is_suspect & ~cells.str.contains(_HARMLESS)).then("'" + cells).otherwise(cells)
    return pl.select(text.replace("", None)).to_series().alias(cells.name)

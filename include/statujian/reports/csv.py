"""Tables as CSV: UTF-8, commas and decimal points, with nothing that a spreadsheet would run."""

from pathlib import Path

import polars as pl

from statujian.domain.frames import distinct_values
from statujian.domain.spellings import look_up

_ROWS_AT_ONCE = 250_000
_FORMULA_OR_EMPTY = r"^([=+\-@\t\r]|$)"
_HARMLESS = r"^[+-]?[0-9.,]*$"


def write_csv(rows: pl.LazyFrame, path: Path) -> None:
    with path.open("wb") as file:
        rows.collect_schema().to_frame().write_csv(file)
        for batch in rows.collect_batches(chunk_size=_ROWS_AT_ONCE):
            text = (_as_text(cells) for cells in batch if cells.dtype in (pl.String, pl.Categorical))
            batch.with_columns(text).write_csv(file, include_header=False)


def _as_text(cells: pl.Series) -> pl.Series:
    """A leading apostrophe is how a spreadsheet marks text. An empty label is written as nothing, not as `""`."""
    if cells.dtype == pl.Categorical:
        labels = distinct_values(cells).drop_nulls().cast(pl.String)
        texts = _as_text(labels)
        return cells if texts is labels else look_up(cells, dict(zip(labels, texts, strict=True)), cells.dtype)
    # These sort before the digits, or between those and the letters. To compare is far quicker than to match.
    if not ((cells < "0") | ((cells >= "=") & (cells < "A"))).any():
        return cells
    is_suspect = cells.str.contains(_FORMULA_OR_EMPTY)
    text = pl.when(is_suspect & ~cells.str.contains(_HARMLESS)).then("'" + cells).otherwise(cells)
    return pl.select(text.replace("", None)).to_series().alias(cells.name)

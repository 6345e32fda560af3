"""Tables as CSV: UTF-8, commas and decimal points, with nothing that a spreadsheet would run."""

from pathlib import Path

import polars as pl

from statujian.domain.frames import distinct_values
from statujian.domain.spellings import look_up

_FORMULA_OR_EMPTY = r"^([=+\-@\t\r]|$)"
_HARMLESS = r"^[+-]?[0-9.,]*$"


def write_csv(rows: pl.LazyFrame, path: Path) -> None:
    def as_text(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.with_columns(_as_text(cells) for cells in batch if cells.dtype in (pl.String, pl.Categorical))

    with path.open("wb") as file:
        rows.map_batches(as_text, streamable=True).sink_csv(file)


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

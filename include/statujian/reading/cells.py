"""A cell's text, and the number in it."""

from collections.abc import Callable

import polars as pl

from statujian.domain.frames import starts_run
from statujian.reading.vocabulary import BLANKS

# Numbers are read to nine decimals, as a workbook's cells are: 82.12499999999999 is the 82.125 that Excel shows.
UNIT = 10**9
NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
NO_RESULT = "=…"
"""Stands for a formula that was saved without its result."""
FORMULA_FAULT = rf"^\s*(?:#[A-Z]{{2}}|#N/A|Err:|{NO_RESULT})"

_LARGEST = 10**5
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\u00ad\u200b\u200e\u200f\u2060\ufeff]"


def cleaned(cell: pl.Expr) -> pl.Expr:
    """On one line, with single spaces and nothing invisible; null where nothing is left."""
    text = cell.str.replace_all(_INVISIBLE, "").str.replace_all(r"\s+", " ").str.strip_chars().str.normalize("NFC")
    return pl.when(text != "").then(text)


def filled(cell: pl.Expr) -> pl.Expr:
    """A cleaned cell, or null where it holds a dash or the like."""
    return pl.when(~cell.str.to_lowercase().is_in(BLANKS)).then(cell)


def bare(cell: pl.Expr) -> pl.Expr:
    """A filled cell in plain digits, without the `'` or `="…"` that keeps it text in a spreadsheet."""
    return filled(cleaned(cell.str.normalize("NFKC").str.replace(r"""^\s*(?:['’`]|="(.*)"\s*$)""", "$1")))


def units(number: pl.Expr) -> pl.Expr:
    """Text that matches `NUMBER`, in billionths. A huge number stays just large enough to be out of any range."""
    value = number.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return (value.fill_nan(None).clip(-_LARGEST, _LARGEST) * UNIT).round().cast(pl.Int64)


def mended(column: pl.Series, fine: str, mend: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Trims a column, and applies `mend` only to the cells that do not match `fine`, which is far cheaper."""
    if column.filter(starts_run(column)).str.contains(fine).all():
        return column
    column = column.str.strip_chars()
    rows = (~column.str.contains(fine)).arg_true()
    if rows.is_empty():
        return column
    return column.clone().scatter(rows, pl.select(mend(pl.lit(column.gather(rows)))).to_series())


def column_letter(index: int) -> str:
    """0 is A and 26 is AA, as a spreadsheet shows them."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)

"""Arithmetic on integers, rounded half up and only once. Floats get about one class mean in 250 wrong."""

from decimal import Decimal

import polars as pl


def half_up(numerator: pl.Expr, denominator: pl.Expr | int) -> pl.Expr:
    """The nearest integer to a ratio that is not negative; null where the denominator is 0."""
    return (2 * numerator.cast(pl.Int64) + denominator) // (2 * denominator)


def root_half_up(numerator: pl.Series, denominator: pl.Series) -> pl.Series:
    """The nearest integer to a ratio's square root. A float comes within one of it, and integers settle the rest."""
    above, below, near = pl.col("above"), pl.col("below"), pl.col("near")
    root = (above.cast(pl.Float64) / below.cast(pl.Float64)).sqrt()
    ratios = pl.select(above=numerator, below=denominator).with_columns(near=(root + 0.5).cast(pl.Int64, strict=False))
    too_low = (2 * near + 1) * (2 * near + 1) * below <= 4 * above
    too_high = (near > 0) & ((2 * near - 1) * (2 * near - 1) * below > 4 * above)
    return ratios.select(near + too_low.cast(pl.Int64) - too_high.cast(pl.Int64)).to_series()


def as_decimal(units: pl.Expr, decimals: int) -> pl.Expr:
    """8250 hundredths as 82.50."""
    return units.cast(pl.Decimal(18, 0)) * Decimal(1).scaleb(-decimals)


def as_units(decimal: pl.Expr) -> pl.Expr:
    """82.50 as 8250 hundredths."""
    return decimal.to_physical().cast(pl.Int64)


def percentage(part: pl.Expr, whole: pl.Expr, decimals: int) -> pl.Expr:
    rounded = half_up(part.cast(pl.Int64) * 10 ** (2 + decimals), whole.cast(pl.Int64))
    return as_decimal(rounded, decimals) if decimals else rounded

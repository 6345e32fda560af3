"""Helpers for frames of many rows and few distinct values."""

from collections.abc import Callable
from functools import reduce
from math import prod
from operator import or_
from typing import NamedTuple, TypeVar, cast

import polars as pl

Table = TypeVar("Table", pl.Series, pl.DataFrame)

_WIDTHS = {64: pl.UInt64, 128: pl.UInt128}


class Coded(NamedTuple):
    """A column of text as its distinct values, and each row's place among them."""

    values: pl.Series
    places: pl.Series


def coded(texts: pl.Series) -> Coded:
    """The values are in order of first appearance, and a null is one of them if any row has it."""
    if texts.dtype == pl.Categorical:
        present = distinct_values(texts).drop_nulls()
        values = present.cast(pl.String)
        places = places_among(present.to_physical(), texts.to_physical())
    else:
        categories = pl.Categories.random()
        as_categories = texts.cast(pl.String).cast(pl.Categorical(categories))
        values, places = categories.to_series(), as_categories.to_physical()
    if texts.has_nulls():
        return Coded(values.extend_constant(None, 1), places.fill_null(len(values)))
    return Coded(values, places)


def per_value(series: pl.Series, build: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """`build` applied to a column of text, computed once for each distinct value."""
    return per_distinct(series, lambda values: pl.select(build(pl.lit(values))).to_series()).alias(series.name)


def per_distinct(series: pl.Series, compute: Callable[[pl.Series], Table]) -> Table:
    """Hands `compute` the distinct texts of a column, and spreads its answers over the rows."""
    values, places = coded(series)
    return compute(values).rechunk()[places]


def distinct_values(series: pl.Series) -> pl.Series:
    """In order of first appearance."""
    return series.filter(starts_run(series)).unique(maintain_order=True)


def starts_run(*columns: pl.Series) -> pl.Series:
    """Whether each row differs from the one before it. Comparing neighbours costs far less than hashing."""
    differs = (values[1:].ne_missing(values[:-1]) for values in map(pl.Series.to_physical, columns))
    return pl.concat([pl.Series([True]).head(len(columns[0])), reduce(or_, differs)], rechunk=True)


def run_numbers(starts: pl.Series) -> pl.Series:
    """Each row's run, from 0. To count values is five times quicker than to add them up."""
    return pl.select(pl.when(starts).then(1).cum_count() - 1).to_series()


def scattered(values: pl.Series, places: pl.Series, length: int, elsewhere: int | None = None) -> pl.Series:
    return pl.repeat(elsewhere, length, dtype=values.dtype, eager=True).scatter(places, values)


def places_among(known: pl.Series, wanted: pl.Series) -> pl.Series:
    """Where each wanted number stands among the distinct known ones, or null. They are small, so this is no join."""
    return scattered(row_numbers(len(known)), known, max(_span(known), _span(wanted)))[wanted]


def packed(*keys: pl.Series) -> pl.Series:
    """Keys that are not negative, as one number. It sorts and groups several times quicker than they do."""
    spans = [_span(key) for key in keys]
    dtype = next(dtype for bits, dtype in _WIDTHS.items() if prod(spans) < 2**bits)
    number = keys[0].cast(dtype)
    for key, span in zip(keys[1:], spans[1:], strict=True):
        number = number * pl.Series([span], dtype=dtype) + key.cast(dtype)
    return number


def sorting_order(key: pl.Series) -> pl.Series:
    """The places of the rows in the order of a key that is not negative. Equal rows keep their order."""
    places = row_numbers(len(key))
    # Numbers sort thrice as quickly as their places do, and the other core has a batch of its own.
    ordered = packed(key, places).sort(multithreaded=False)
    return (ordered % pl.Series([_span(places)], dtype=ordered.dtype)).cast(pl.UInt32)


def sorted_by(rows: pl.DataFrame, *keys: pl.Series) -> pl.DataFrame:
    """By each key in turn."""
    key = packed(*keys)
    return rows if key.is_sorted() else rows[sorting_order(key)]


def row_numbers(length: int) -> pl.Series:
    return pl.int_range(length, dtype=pl.UInt32, eager=True)


def _span(numbers: pl.Series) -> int:
    return cast(int, numbers.max() or 0) + 1

"""Columns of labels, handled through their few distinct values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from string import digits

import polars as pl

from statujian.domain.frames import coded, distinct_values, places_among, sorted_by
from statujian.domain.labels import Key, name_key, natural_key

_MOST_DIGITS = 18
_POWERS_OF_TEN = [10**power for power in range(_MOST_DIGITS + 1)]


def distinct(labels: pl.Series) -> list[str]:
    """In order of first appearance."""
    return distinct_values(labels).to_list()


def look_up(labels: pl.Series, values: Mapping[str, object], dtype: pl.DataType) -> pl.Series:
    """Each label's value, or null."""
    return _translate(labels, lambda present: [values.get(label) for label in present], dtype)


def natural_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=natural_key)


def ranks(labels: pl.Series, order: Callable[[Iterable[str]], list[str]] = natural_order) -> pl.Series:
    """Integers that sort as the labels should."""

    def positions(present: list[str]) -> list[int]:
        position = {label: rank for rank, label in enumerate(order(present))}
        return [position[label] for label in present]

    return _translate(labels, positions, pl.UInt32())


def nis_order(numbers: pl.Series) -> pl.Series:
    """Integers that are equal where pupil numbers are, and put 2 before 10, 10 before 007, and A2 before A10.

    Pupil numbers are too many to handle as labels. Nearly all are plain digits, which need no table.
    """
    lengths = numbers.str.len_bytes().rechunk()
    leading_one = pl.Series(_POWERS_OF_TEN, dtype=pl.UInt64)[lengths.clip(upper_bound=_MOST_DIGITS)]
    order = numbers.cast(pl.UInt64, strict=False).rechunk() + leading_one
    others = (order.is_null() | (lengths > _MOST_DIGITS) | (numbers < "0")).arg_true()  # a cast takes a sign too
    if others.is_empty():
        return order
    texts, places = coded(numbers[others])
    by_text = (
        texts.to_frame()
        .select(pl.arg_sort_by(texts.str.strip_chars_end(digits), texts.str.len_bytes(), texts))
        .to_series()
    )
    after_plain = by_text.arg_sort().cast(pl.UInt64) + 2 * 10**_MOST_DIGITS
    return order.scatter(others, after_plain[places])


def sort_naturally(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return sorted_by(rows, *(ranks(rows[column]) for column in columns))


class Spellings:
    """Remembers the first spelling of each name, and gives it for every later one."""

    def __init__(self, key: Callable[[str], Key] = name_key) -> None:
        self._key = key
        self._first: dict[Key, str] = {}

    def __call__(self, label: str) -> str:
        return self._first.setdefault(self._key(label), label)

    def __contains__(self, label: str) -> bool:
        return self._key(label) in self._first

    def unify(self, labels: pl.Series) -> pl.Series:
        return _translate(labels, lambda present: list(map(self, present)), pl.Categorical())


def _translate(labels: pl.Series, translate: Callable[[list[str]], Sequence[object]], dtype: pl.DataType) -> pl.Series:
    present = distinct_values(labels).drop_nulls()
    texts = present.to_list()
    values = translate(texts)
    if values == texts and dtype == labels.dtype:
        return labels
    return pl.Series(labels.name, values, dtype=dtype)[places_among(present.to_physical(), labels.to_physical())]

"""Rows that share a key."""

from collections.abc import Sequence

import polars as pl

from statujian.domain.findings import Level, Rule
from statujian.domain.frames import starts_run

REPEATED_ROW = Rule(
    "baris_berulang",
    Level.WARNING,
    id="Baris ini mengulang baris sebelumnya dan dihitung sekali saja. Anda boleh menghapusnya.",
    en="This row repeats an earlier one and is counted once. You may delete it.",
)


def split_shared(rows: pl.DataFrame, key: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are alone with their key, and the few that share theirs. Sort the rows by the key first."""
    is_first = starts_run(*rows.select(key))
    shared = ~(is_first & is_first.shift(-1, fill_value=True))
    return rows.filter(~shared), rows.filter(shared)


def flag_identical(rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return REPEATED_ROW.flag(rows.filter(~pl.struct(columns).is_first_distinct()))

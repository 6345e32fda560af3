"""The figures that reports add to the summaries: totals over all subjects, distributions, and pupils' standing."""

from collections.abc import Sequence

import polars as pl

from statujian.domain.exact import as_decimal, as_units, half_up, percentage
from statujian.domain.presence import DAY_COUNTS, DAYS_BY_STATUS, presence_figures, weigh_days
from statujian.domain.rows import SCORE_DECIMALS
from statujian.settings import Attendance

BIN_WIDTH = 5
BINS = 100 // BIN_WIDTH


def mastery() -> list[pl.Expr]:
    """Pools rows that have `jumlah_nilai` and `jumlah_tuntas`."""
    scored, passed = pl.col("jumlah_nilai").sum(), pl.col("jumlah_tuntas").sum()
    return [scored, passed, percentage(passed, scored, decimals=1).alias("persen_tuntas")]


def count_days_by(pupils: pl.LazyFrame, keys: Sequence[str], settings: Attendance) -> pl.DataFrame:
    """`jumlah_siswa` and `DAY_COUNTS` of each group within whole schools, in the order of the pupils."""
    days = pl.col(DAYS_BY_STATUS).sum()
    return weigh_days(pupils.group_by(keys, maintain_order=True).agg(days, jumlah_siswa=pl.len()).collect(), settings)


def pooled_presence(groups: pl.DataFrame) -> pl.DataFrame:
    return groups.select(pl.col(DAY_COUNTS).sum()).select(presence_figures())


def histogram(scores: pl.LazyFrame, keys: Sequence[str]) -> pl.DataFrame:
    """`banyak` scores in each `rentang` that has any, counted from 0. The last one takes in 100."""
    interval = (as_units(pl.col("nilai")) // (BIN_WIDTH * 10**SCORE_DECIMALS)).clip(upper_bound=BINS - 1)
    return scores.group_by(*keys, rentang=interval).len("banyak").drop_nulls("rentang").collect()


def mean_score() -> pl.Expr:
    """Of a group's `nilai`."""
    score = as_units(pl.col("nilai"))
    return as_decimal(half_up(score.sum(), 10 * score.count().cast(pl.Int64)), 1).alias("rata_nilai")


def standings(scores: pl.DataFrame) -> pl.DataFrame:
    """Each pupil's mean over all exams, and its rank in the class. A pupil who still owes an exam has no rank."""
    pupils = scores.group_by("sekolah", "kelas", "nis").agg(mean_score(), lengkap=pl.col("nilai").null_count() == 0)
    rank = pl.when("lengkap").then(as_units(pl.col("rata_nilai"))).rank("min", descending=True)
    return pupils.with_columns(peringkat=rank.over("sekolah", "kelas")).drop("lengkap")

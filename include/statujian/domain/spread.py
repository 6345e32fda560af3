"""The mean, quartiles and deviation of scores, from a tally. One piece of code serves a class, a school and a district.

A tally has `grup` (0, 1, 2…), `nilai` (hundredths) and `banyak` (how many pupils have it), sorted by the first two.
"""

import polars as pl

from statujian.domain.exact import as_decimal, half_up, root_half_up
from statujian.domain.frames import scattered, sorting_order
from statujian.domain.rows import HIGHEST_SCORE, SCORE_DECIMALS

QUARTILES = ("terendah", "q1", "median", "q3", "tertinggi")

_SPAN = HIGHEST_SCORE + 1
_ENDS_GROUP = pl.col("grup").ne_missing(pl.col("grup").shift(-1))


def tally(groups: pl.Series, scores: pl.Series) -> pl.DataFrame:
    """Sorting one packed integer is quicker than counting by two keys."""
    return _count_runs(_pack(groups, scores).drop_nulls().sort(multithreaded=False))


def tally_and_rank(groups: pl.Series, scores: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """A rank is one more than the pupils in the group with a higher score, so ties share one."""
    packed = _pack(groups, scores)
    by_score = packed.is_not_null().arg_true()[sorting_order(packed.drop_nulls())]
    ordered = packed[by_score]
    tallied = _count_runs(ordered)
    up_to_own = pl.col("banyak").cum_sum()
    ranks = tallied.select(pl.when(_ENDS_GROUP).then(up_to_own).backward_fill() - up_to_own + 1).to_series()
    return tallied, scattered(ranks.cast(pl.UInt32)[ordered.rle_id()], by_score, len(scores)).alias("peringkat")


def describe(tallied: pl.DataFrame) -> pl.DataFrame:
    """One row per group that has any score."""
    score, pupils = pl.col("nilai"), pl.col("banyak")
    running = tallied.with_columns(
        n=pupils.cum_sum(), jumlah=(pupils * score).cum_sum(), kuadrat=(pupils * score * score).cum_sum()
    )
    totals = pl.col("n", "jumlah", "kuadrat")
    sums = running.filter(_ENDS_GROUP).select("grup", totals - totals.shift(fill_value=0))
    n, total, squares = (sums[name].cast(pl.Int128) for name in ("n", "jumlah", "kuadrat"))
    quartiles = (_quartile(running, sums["n"], k).alias(name) for k, name in enumerate(QUARTILES))
    deviation = root_half_up(n * squares - total * total, n * n - n).alias("simpangan_baku")
    return sums.select(
        "grup",
        as_decimal(half_up(pl.col("jumlah"), 10 * pl.col("n")), 1).alias("rata_nilai"),
        *(as_decimal(figure, SCORE_DECIMALS) for figure in (*quartiles, pl.lit(deviation))),
    )


def _quartile(running: pl.DataFrame, n: pl.Series, k: int) -> pl.Expr:
    """As Excel's QUARTILE.INC: the score at position k(n - 1)/4, between its neighbours where that is no integer."""
    first, quarters = n.cum_sum() - n, k * (n - 1)
    position = first + quarters // 4
    place = running["n"].search_sorted(position, side="right")
    goes_on = (quarters % 4 > 0) & (running["n"][place] == position + 1)
    below, above = running["nilai"][place], running["nilai"][place + goes_on.cast(pl.UInt32)]
    return half_up(pl.lit(4 * below + (above - below) * (quarters % 4)), 4)


def _pack(groups: pl.Series, scores: pl.Series) -> pl.Series:
    packed: pl.Series = groups.cast(pl.Int64) * _SPAN + scores
    return packed


def _count_runs(ordered: pl.Series) -> pl.DataFrame:
    pupils, packed = ordered.rle().struct.unnest()
    return pl.DataFrame(
        {"grup": (packed // _SPAN).cast(pl.UInt32), "nilai": packed % _SPAN, "banyak": pupils.cast(pl.Int64)}
    )

"""The figures that anyone may see.

A group is shown only if it tells nothing of a pupil, and so is whatever is left when the shown groups are taken
from their total. Nothing within a hidden group is shown, so no other subtraction leads anywhere.
"""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

from statujian.domain.exact import as_units
from statujian.domain.frames import sorted_by
from statujian.domain.summaries import CLASS, EXAM, SCHOOL

# With only one pupil on a side of the KKM, that pupil would know how all the others did.
FEWEST_ON_A_SIDE = 2

_FULL_MARKS = 1000  # tenths, as the mean and the KKM are
_AS_TOTAL = pl.col("urut", "rata_tampil", "tuntas_tampil")

Amount = Callable[[str], pl.Expr]
"""Gives a quantity that adds up over groups: of one group, or of several together."""


def public_figures(
    overall: pl.DataFrame, schools: pl.DataFrame, classes: Iterable[pl.DataFrame], smallest: int
) -> pl.DataFrame:
    """The three summaries as one table, with what must stay hidden left empty. `classes` come by whole schools."""
    judged_overall = _judged(overall, EXAM, None, smallest)
    judged_schools = _judged(schools, SCHOOL, judged_overall.select(*EXAM, _AS_TOTAL), smallest)
    totals = judged_schools.select(*SCHOOL, _AS_TOTAL)
    levels = [
        _shown(judged_overall.clear() if schools["sekolah"].n_unique() == 1 else judged_overall, "umum"),
        _shown(judged_schools, "sekolah"),
        *(_shown(_judged(batch, CLASS, totals, smallest), "kelas") for batch in classes),
    ]
    return pl.concat(levels, how="diagonal").select("tingkat", *CLASS, pl.exclude("tingkat", *CLASS))


def _judged(summary: pl.DataFrame, keys: Sequence[str], totals: pl.DataFrame | None, smallest: int) -> pl.DataFrame:
    """Adds whether each group's mean and mastery may be shown, given the `totals` that it is a part of."""

    def mean_is_safe(amount: Amount) -> pl.Expr:
        """A mean near either end proves that everyone passed, or that nobody did."""
        scored, points, kkm = amount("jumlah_nilai"), amount("poin"), as_units(pl.col("kkm"))
        return (scored >= smallest) & (points >= kkm) & (scored * _FULL_MARKS - points > _FULL_MARKS - kkm)

    def mastery_is_safe(amount: Amount) -> pl.Expr:
        scored, passed = amount("jumlah_nilai"), amount("jumlah_tuntas")
        return (scored >= smallest) & (pl.min_horizontal(passed, scored - passed) >= FEWEST_ON_A_SIDE)

    points = (as_units(pl.col("rata_nilai")) * pl.col("jumlah_nilai")).fill_null(0)
    groups = summary.select(*keys, "jumlah_nilai", "jumlah_tuntas", "rata_nilai", "kkm", "persen_tuntas", poin=points)
    groups = groups.with_row_index("urut")
    if totals is None:
        groups = groups.with_columns(rata_tampil=True, tuntas_tampil=True, induk="urut")
    else:
        shared = [key for key in keys if key in totals]
        groups = groups.join(totals.rename({"urut": "induk"}), on=shared, maintain_order="left")
    groups = _hide(groups, "rata_tampil", mean_is_safe).with_columns(pl.col("tuntas_tampil") & pl.col("rata_tampil"))
    return _hide(groups, "tuntas_tampil", mastery_is_safe).sort("urut")


def _shown(judged: pl.DataFrame, level: str) -> pl.DataFrame:
    return judged.select(
        *(key for key in CLASS if key in judged),
        pl.when("rata_tampil").then("jumlah_nilai"),
        pl.when("rata_tampil").then("rata_nilai"),
        "kkm",
        pl.when("tuntas_tampil").then("persen_tuntas"),
        tingkat=pl.lit(level, pl.Categorical),
        disembunyikan=pl.when(~pl.col("rata_tampil"))
        .then(pl.lit("semua"))
        .when(~pl.col("tuntas_tampil"))
        .then(pl.lit("persen_tuntas")),
    )


def _hide(groups: pl.DataFrame, shown: str, is_safe: Callable[[Amount], pl.Expr]) -> pl.DataFrame:
    """Hides the unsafe groups of each total, then its smallest others until the hidden are safe when taken together."""

    def before(name: str) -> pl.Expr:
        running = pl.col(name).cum_sum() - pl.col(name)
        return running - pl.when(pl.col("induk").ne_missing(pl.col("induk").shift())).then(running).forward_fill()

    groups = groups.with_columns(pl.col(shown) & is_safe(pl.col))
    ordered = sorted_by(groups, groups["induk"], groups[shown].cast(pl.UInt8), groups["jumlah_nilai"])
    return ordered.with_columns(pl.col(shown) & ((before("jumlah_nilai") == 0) | is_safe(before)))

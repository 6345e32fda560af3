"""Attendance figures. Pupils' days add up, so any group of pupils gets its figures in the same way."""

import polars as pl

from statujian.domain.exact import percentage
from statujian.domain.rows import ABSENT
from statujian.settings import Attendance

DAYS_BY_STATUS = ("hadir", *ABSENT, "tak_tercatat")
DAY_COUNTS = (*DAYS_BY_STATUS, "hari_hadir", "hari_dihitung", "hari_ragu")


def weigh_days(pupils: pl.DataFrame, settings: Attendance) -> pl.DataFrame:
    """Completes `DAY_COUNTS` for whole schools, given as pupils or as groups of them.

    `hari_ragu` are the unrecorded days of a school that logs only arrivals, or only absences.
    """
    present, absent, unrecorded = pl.col("hadir"), pl.sum_horizontal(ABSENT), pl.col("tak_tercatat")
    one_sided = (present.sum().over("sekolah") == 0) | (absent.sum().over("sekolah") == 0)
    is_declared = settings.unrecorded != "unknown"
    return pupils.with_columns(
        hari_hadir=present + unrecorded * int(settings.unrecorded == "hadir"),
        hari_dihitung=present + absent + unrecorded * int(is_declared),
        hari_ragu=unrecorded * (one_sided & (not is_declared)).cast(pl.UInt32),
    )


def presence_figures() -> list[pl.Expr]:
    """`persen_hadir`, `tak_tercatat` and the days by status, from a group's summed `DAY_COUNTS`."""
    share = percentage(pl.col("hari_hadir"), pl.col("hari_dihitung"), decimals=0)
    has_log = pl.col("hari_dihitung") + pl.col("tak_tercatat") > 0
    return [
        pl.when(pl.col("hari_ragu") == 0).then(share).alias("persen_hadir"),
        *(pl.when(has_log).then(name) for name in ("tak_tercatat", "hadir", *ABSENT)),
    ]

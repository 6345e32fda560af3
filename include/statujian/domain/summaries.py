"""Every published figure, from the gate's clean tables. Each level pools pupils; none averages averages."""

from collections.abc import Mapping, Sequence

import polars as pl

from statujian.domain import spread
from statujian.domain.exact import as_decimal, as_units, half_up, percentage
from statujian.domain.frames import run_numbers, starts_run
from statujian.domain.grades import graded, pass_marks
from statujian.domain.presence import DAY_COUNTS, DAYS_BY_STATUS, presence_figures, weigh_days
from statujian.domain.rows import TEMPERATURE_DECIMALS
from statujian.domain.spellings import look_up, sort_naturally
from statujian.domain.tables import Table
from statujian.settings import Settings, Temperature

EXAM = ("mapel", "ujian")
SCHOOL = ("sekolah", *EXAM)
CLASS = ("sekolah", "kelas", *EXAM)

_COUNTS = ("jumlah_siswa", "jumlah_nilai", "jumlah_tuntas", *DAY_COUNTS)


class Summariser:
    """Takes batches of whole schools, and keeps only what the overall summary needs of them."""

    def __init__(self, settings: Settings, delivery_of: Mapping[str, int], held: int) -> None:
        self._settings = settings
        self._delivery_of = delivery_of
        self._held = held
        self._school_counts: list[pl.DataFrame] = []
        self._tallies: list[pl.DataFrame] = []

    def add(self, clean: Mapping[Table, pl.DataFrame]) -> dict[Table, pl.DataFrame]:
        """The results of these schools. Their scores come sorted by `CLASS`."""
        rows = clean[Table.SCORES]
        scores = rows.select(as_units(pl.col("nilai")).cast(pl.Int16)).to_series()
        starts = starts_run(*rows.select(CLASS))
        class_of = run_numbers(starts).set_sorted()
        classes = rows.select(CLASS).filter(starts)
        classes = classes.with_columns(pass_marks(classes["mapel"], self._settings.scores))
        marks = classes["kkm"][class_of]
        class_counts = classes.hstack(_count(class_of, scores, marks, _days_of(rows, clean[Table.PUPILS])))
        class_counts = weigh_days(class_counts, self._settings.attendance)
        school_counts = _pool(class_counts, SCHOOL)
        class_tally, ranks = spread.tally_and_rank(class_of, scores)
        school_tally = spread.tally(_groups(class_counts, school_counts, SCHOOL)[class_of], scores)
        self._school_counts.append(school_counts)
        by_exam = school_counts.select(EXAM)[school_tally["grup"]].hstack(school_tally.drop("grup"))
        self._tallies.append(by_exam.group_by(*EXAM, "nilai").sum())
        return {
            Table.STANDINGS: graded(scores, marks, self._settings.scores).insert_column(0, ranks),
            Table.BY_CLASS: self._with_delivery(_summary(class_counts, class_tally, CLASS)),
            Table.BY_SCHOOL: self._with_delivery(_summary(school_counts, school_tally, SCHOOL)),
            Table.BY_ROOM: _by_room(clean[Table.TEMPERATURE], self._settings.temperature),
        }

    def overall(self) -> pl.DataFrame:
        counts = _pool(pl.concat(self._school_counts), EXAM)
        tallies = pl.concat(self._tallies)
        tally = tallies.select("nilai", "banyak", grup=_groups(tallies, counts, EXAM))
        summary = _summary(counts, tally.sort("grup", "nilai"), EXAM)
        return summary.with_columns(jumlah_sekolah=counts["anggota"], sekolah_ditahan=self._held)

    def _with_delivery(self, summary: pl.DataFrame) -> pl.DataFrame:
        return summary.with_columns(kiriman=look_up(summary["sekolah"], self._delivery_of, pl.UInt32()))


def _days_of(scores: pl.DataFrame, pupils: pl.DataFrame) -> pl.DataFrame:
    """For each score, the days of its pupil."""
    first_of_school = dict(pupils.with_row_index().filter(urut=0).select("sekolah", "index").iter_rows())
    return pupils.select(DAYS_BY_STATUS)[look_up(scores["sekolah"], first_of_school, pl.UInt32()) + scores["urut"]]


def _count(groups: pl.Series, scores: pl.Series, marks: pl.Series, days: pl.DataFrame) -> pl.DataFrame:
    rows = days.with_columns(grup=groups, nilai=scores, tuntas=scores >= marks)
    counts = rows.group_by("grup", maintain_order=True).agg(
        pl.col(DAYS_BY_STATUS).sum(),
        jumlah_siswa=pl.len(),
        jumlah_nilai=pl.col("nilai").count(),
        jumlah_tuntas=pl.col("tuntas").sum(),
    )
    return counts.with_columns(pl.exclude("grup").cast(pl.Int64))


def _pool(counts: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    pooled = counts.group_by(keys).agg(pl.col("kkm").first(), pl.col(_COUNTS).sum(), anggota=pl.len())
    return sort_naturally(pooled, *keys).with_row_index("grup")


def _groups(rows: pl.DataFrame, counts: pl.DataFrame, keys: Sequence[str]) -> pl.Series:
    return rows.select(keys).join(counts.select(*keys, "grup"), on=keys, how="left", maintain_order="left")["grup"]


def _summary(counts: pl.DataFrame, tally: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    share, unrecorded, *by_status = presence_figures()
    return counts.join(spread.describe(tally), on="grup", how="left", maintain_order="left").select(
        *keys,
        "jumlah_siswa",
        "jumlah_nilai",
        "rata_nilai",
        share,
        unrecorded,
        *spread.QUARTILES,
        "simpangan_baku",
        as_decimal(pl.col("kkm") // 10, 1),
        percentage(pl.col("jumlah_tuntas"), pl.col("jumlah_nilai"), decimals=1).alias("persen_tuntas"),
        "jumlah_tuntas",
        *by_status,
    )


def _by_room(readings: pl.DataFrame, comfort: Temperature) -> pl.DataFrame:
    celsius, unit = as_units(pl.col("suhu_c")), 10**TEMPERATURE_DECIMALS
    is_comfortable = celsius.is_between(int(comfort.comfort_min * unit), int(comfort.comfort_max * unit))
    return readings.group_by("sekolah", "ruang", maintain_order=True).agg(
        jumlah_catatan=pl.len(),
        rata_suhu=as_decimal(half_up(celsius.sum(), pl.len().cast(pl.Int64) * (unit // 10)), 1),
        suhu_min=as_decimal(half_up(celsius.min(), unit // 100), 2),
        suhu_maks=as_decimal(half_up(celsius.max(), unit // 100), 2),
        di_luar_batas=(~is_comfortable).sum(),
    )

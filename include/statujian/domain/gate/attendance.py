"""Attendance: one status for each known pupil and date, and each pupil's count of days."""

from datetime import date

import polars as pl

from statujian.domain.findings import Level, Rule, gather
from statujian.domain.frames import packed, scattered, sorted_by
from statujian.domain.gate.devices import settle_check_ins
from statujian.domain.gate.pupils import recognise
from statujian.domain.gate.repeats import flag_identical, split_shared
from statujian.domain.rows import ABSENT, PRESENT

FUTURE_DATE = Rule(
    "tanggal_mendatang",
    Level.WARNING,
    id="Tanggal ini sesudah hari kiriman ({}), jadi baris ini tidak dihitung. Periksa tanggalnya.",
    en="This date is after the delivery's day ({}), so the row is left out. Check the date.",
)
UNKNOWN_PUPIL = Rule(
    "siswa_tak_dikenal",
    Level.WARNING,
    id="NIS ini tidak ada di berkas nilai sekolah ini, jadi baris ini tidak dihitung. Periksa NIS dan sekolahnya.",
    en="This pupil number is in no score file of this school, so the row is left out. Check the number and the school.",
)
TWO_STATUSES = Rule(
    "status_bertentangan",
    Level.ERROR,
    id="NIS {} punya lebih dari satu status pada tanggal yang sama. Sisakan satu baris yang benar.",
    en="Pupil number {} has more than one status on one date. Keep the one row that is right.",
)
UNRECORDED_PUPILS = Rule(
    "kehadiran_tak_tercatat",
    Level.WARNING,
    id="Ada {} siswa kelas ini yang kehadirannya tidak tercatat pada tanggal ini. Tambahkan barisnya.",
    en="This class has {} pupil(s) with no attendance record on this date. Add their rows.",
)
ONE_SIDED_LOG = Rule(
    "catatan_sepihak",
    Level.WARNING,
    id="Catatan ini hanya memuat yang hadir, atau hanya yang tidak hadir, jadi persen_hadir dikosongkan."
    ' Di settings.toml, bagian [attendance], isi unrecorded = "{}" jika itulah status siswa yang tidak tercatat.',
    en="This log has only those present, or only those absent, so persen_hadir is left empty. In settings.toml,"
    ' under [attendance], set unrecorded = "{}" if that is the status of the pupils with no record.',
)

IS_PRESENT = pl.col("status").is_in(PRESENT)
_KEY = ("siswa", "tanggal")


def accept(rows: pl.DataFrame, pupils: pl.DataFrame, day: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that count, with `siswa` and `rombel`, and the findings."""
    is_future = pl.col("tanggal") > day
    future = FUTURE_DATE.flag(rows.filter(is_future), kolom="tanggal", isi=pl.col("tanggal"), rincian=str(day))
    rows, lost_zeros = recognise(rows.filter(~is_future), pupils)
    unknown = UNKNOWN_PUPIL.flag(rows.filter(pl.col("siswa").is_null()), kolom="nis", isi=pl.col("nis"))
    rows, overruled = settle_check_ins(rows.drop_nulls("siswa"))
    rows, repeats = once_per_date(rows)
    findings = gather([future, lost_zeros, unknown, overruled, repeats])
    return rows.with_columns(pupils["rombel"][rows["siswa"]]), findings


def once_per_date(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = sorted_by(rows, rows["siswa"], _day_numbers(rows))
    alone, shared = split_shared(rows, _KEY)
    if shared.is_empty():
        return rows, gather([])
    meaning = pl.when(~IS_PRESENT).then("status")
    conflicts = shared.filter(meaning.n_unique().over(_KEY) > 1)
    findings = [
        TWO_STATUSES.flag(conflicts, kolom="status", isi=pl.col("status"), rincian=pl.col("nis")),
        flag_identical(shared, [*_KEY, "status"]),
    ]
    return pl.concat([alone, shared.unique(_KEY, keep="first")]).sort(_KEY), gather(findings)


def count_days(rows: pl.DataFrame, pupils: pl.DataFrame) -> pl.DataFrame:
    """Adds each pupil's days by status, and the days on which only others in the class have a record.

    `rows` are sorted by pupil, as `accept` gives them.
    """

    def times_in(sorted_numbers: pl.Series) -> pl.Series:
        times, number = sorted_numbers.rle().struct.unnest()
        return scattered(times, number, pupils.height, elsewhere=0)

    absences = rows.select("siswa", "status").filter(~IS_PRESENT)
    class_dates = rows["rombel"][packed(rows["rombel"], _day_numbers(rows)).arg_unique()]
    return pupils.with_columns(
        **{status: times_in(absences.filter(status=status)["siswa"]) for status in ABSENT},
        tercatat=times_in(rows["siswa"]),
        hari=times_in(class_dates)[pupils["rombel"]],
    ).with_columns(
        hadir=pl.col("tercatat") - pl.sum_horizontal(ABSENT), tak_tercatat=pl.col("hari") - pl.col("tercatat")
    )


def _day_numbers(rows: pl.DataFrame) -> pl.Series:
    days = rows["tanggal"].to_physical()
    return days - (days.min() or 0)


def flag_gaps(rows: pl.DataFrame, counted: pl.DataFrame) -> pl.DataFrame:
    """The warnings for a school that has not said what a missing record means."""
    if not counted["tak_tercatat"].sum():
        return gather([])
    origin = pl.col("sekolah", "berkas", "lembar").first()
    classes = counted.group_by("rombel").agg(pl.col("kelas").first(), jumlah=pl.len())
    gaps = (
        rows.group_by("rombel", "tanggal")
        .agg(origin, tercatat=pl.len())
        .join(classes, on="rombel")
        .filter(pl.col("tercatat") < pl.col("jumlah"))
        .sort("rombel", "tanggal")
    )
    one_sided = (
        rows.group_by("sekolah", maintain_order=True)
        .agg(pl.col("berkas", "lembar").first(), ada=IS_PRESENT.any(), semua=IS_PRESENT.all())
        .filter(pl.col("ada") == pl.col("semua"))
        .join(gaps, on="sekolah", how="semi")
    )
    the_rest = pl.when("ada").then(pl.lit("alpa")).otherwise(pl.lit("hadir"))
    return gather(
        [
            ONE_SIDED_LOG.flag(one_sided, kolom="status", rincian=the_rest),
            UNRECORDED_PUPILS.flag(
                gaps, isi=pl.format("{}, {}", "kelas", "tanggal"), rincian=pl.col("jumlah") - pl.col("tercatat")
            ),
        ]
    )

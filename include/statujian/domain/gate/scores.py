"""Scores: one for each pupil, subject and exam, and no blank without a reason."""

from datetime import date

import polars as pl

from statujian.domain.exact import as_decimal
from statujian.domain.findings import Level, Rule, gather
from statujian.domain.frames import sorted_by
from statujian.domain.gate.attendance import IS_PRESENT
from statujian.domain.gate.repeats import flag_identical, split_shared
from statujian.domain.rows import SCORE_DECIMALS
from statujian.domain.spellings import ranks
from statujian.settings import Settings

TWO_SCORES = Rule(
    "nilai_bertentangan",
    Level.ERROR,
    id="NIS {} punya lebih dari satu nilai untuk mapel dan ujian yang sama."
    " Sisakan satu, atau bedakan mapel atau ujiannya.",
    en="Pupil number {} has more than one score for one subject and exam."
    " Keep one, or name the subjects or exams apart.",
)
BLANK_BESIDE_SCORE = Rule(
    "kosong_tergantikan",
    Level.WARNING,
    id="Nilai NIS {} kosong di sini tetapi terisi di baris lain, dan nilai itulah yang dipakai.",
    en="The score of pupil number {} is blank here but given in another row, and that one is used.",
)
BLANK_SCORE = Rule(
    "nilai_kosong",
    Level.ERROR,
    id="Nilai {} kosong. Isi nilainya, atau catat siswa ini sebagai sakit, izin atau alpa di berkas kehadiran.",
    en="The score of {} is blank. Fill it in, or record this pupil as sakit, izin or alpa in the attendance file.",
)

_KEY = ("siswa", "mapel", "ujian")


def once_per_exam(scores: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row per key, in the order of the results, and the findings."""
    scores = _in_order(scores)
    alone, shared = split_shared(scores, _KEY)
    if shared.is_empty():
        return scores, gather([])
    different = pl.col("nilai").drop_nulls().n_unique().over(_KEY)
    score = as_decimal(pl.col("nilai"), SCORE_DECIMALS)
    conflicts = shared.filter(different > 1, ~pl.col("kosong"))
    overruled = pl.col("kosong") & (different > 0)
    findings = [
        TWO_SCORES.flag(conflicts, kolom="nilai", isi=score, rincian=pl.col("nis")),
        BLANK_BESIDE_SCORE.flag(shared.filter(overruled), kolom="nilai", rincian=pl.col("nis")),
        flag_identical(shared.filter(~overruled, pl.col("kosong") | score.is_not_null()), [*_KEY, "nilai"]),
    ]
    kept = shared.filter(~overruled).unique(_KEY, keep="first")
    return _in_order(pl.concat([alone, kept])), gather(findings)


def _in_order(scores: pl.DataFrame) -> pl.DataFrame:
    return sorted_by(scores, scores["rombel"], ranks(scores["mapel"]), ranks(scores["ujian"]), scores["siswa"])


def flag_blanks(scores: pl.DataFrame, attendance: pl.DataFrame, day: date, settings: Settings) -> pl.DataFrame:
    """A blank holds, unless the pupil was away on the day of the exam."""
    blanks = scores.filter("kosong").with_columns(pl.col("tanggal").fill_null(day))
    if blanks.is_empty() or settings.scores.blank == "unscored":
        return gather([])
    records = attendance.select("siswa", "tanggal", "status").filter(pl.col("siswa").is_in(blanks["siswa"].implode()))
    blanks = blanks.join(records, on=["siswa", "tanggal"], how="left")
    is_away = (~IS_PRESENT).fill_null(False)
    if settings.attendance.unrecorded == "alpa":
        logged = attendance.select("rombel", "tanggal", dicatat=True).unique()
        blanks = blanks.join(logged, on=["rombel", "tanggal"], how="left")
        is_away |= pl.col("status").is_null() & pl.col("dicatat").is_not_null()
    subject = pl.when(pl.col("mapel") != "").then(pl.format("({})", "mapel"))
    whose = pl.concat_str(pl.lit("NIS"), "nis", subject, separator=" ", ignore_nulls=True)
    return BLANK_SCORE.flag(blanks.filter(~is_away), kolom="nilai", rincian=whose)

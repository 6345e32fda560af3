"""The gate, over a delivery's batches of whole schools."""

from collections.abc import Collection, Mapping
from datetime import date

import polars as pl

from statujian.domain.exact import as_decimal
from statujian.domain.findings import Level, Rule, gather
from statujian.domain.gate import attendance, scores
from statujian.domain.gate.pupils import identify, numbered
from statujian.domain.gate.repeats import REPEATED_ROW
from statujian.domain.kinds import Kind
from statujian.domain.presence import DAYS_BY_STATUS
from statujian.domain.rows import HIGHEST_SCORE, SCORE_DECIMALS, TEMPERATURE_DECIMALS
from statujian.domain.spellings import Spellings, sort_naturally
from statujian.domain.tables import Table
from statujian.settings import Settings

UNUSED_KKM = Rule(
    "kkm_tanpa_mapel",
    Level.WARNING,
    id="settings.toml memberi KKM untuk '{}', tetapi tidak ada mapel bernama itu di kiriman ini. Periksa ejaannya.",
    en="settings.toml gives a KKM for '{}', but no subject in this delivery has that name. Check its spelling.",
)

Tables = dict[Table, pl.DataFrame]


class Gate:
    """It remembers how subjects and exams are spelled, because results pool them across schools."""

    def __init__(self, day: date, settings: Settings) -> None:
        self._day = day
        self._settings = settings
        self._subjects = Spellings()
        self._exams = Spellings()

    def judge(self, rows: Mapping[Kind, pl.DataFrame]) -> tuple[Tables, pl.DataFrame]:
        """The clean tables and the findings. The tables mean nothing for a school that has an error."""
        scored, attended = numbered(rows[Kind.SCORES], rows[Kind.ATTENDANCE])
        scored, pupils, about_pupils = identify(scored)
        scored, about_scores = scores.once_per_exam(scored)
        attended, about_attendance = attendance.accept(attended, pupils, self._day)
        pupils = attendance.count_days(attended, pupils)
        readings, about_readings = _once_per_moment(rows[Kind.TEMPERATURE])
        findings = [about_pupils, about_scores, about_attendance, about_readings]
        findings.append(scores.flag_blanks(scored, attended, self._day, self._settings))
        if self._settings.attendance.unrecorded == "unknown":
            findings.append(attendance.flag_gaps(attended, pupils))
        return _tables(pupils, scored, attended, readings), gather(findings)

    def judge_without_scores(self, rows: Mapping[Kind, pl.DataFrame]) -> pl.DataFrame:
        """What can be said of attendance and temperature alone."""
        _, about_attendance = attendance.once_per_date(*numbered(rows[Kind.ATTENDANCE]))
        return gather([about_attendance, _once_per_moment(rows[Kind.TEMPERATURE])[1]])

    def replace_held(self, tables: Tables, held: Collection[str], last_good: Tables) -> Tables:
        """Drops the held schools' rows, and puts in those that they last had published."""
        if not held:
            return tables
        kept = {table: rows.filter(~pl.col("sekolah").is_in(list(held))) for table, rows in tables.items()}
        for table, rows in last_good.items():
            carried = self.respell(rows) if table is Table.SCORES else rows
            kept[table] = sort_naturally(pl.concat([kept[table], carried]), "sekolah")
        return kept

    def flag_unused_settings(self) -> pl.DataFrame:
        unused = (subject for subject in self._settings.scores.kkm_per_subject if subject not in self._subjects)
        return gather(UNUSED_KKM.once(kolom="mapel", isi=subject, rincian=subject) for subject in unused)

    def respell(self, scores: pl.DataFrame) -> pl.DataFrame:
        """Call it on the batches in order, before `judge`, which may then run on several at once."""
        return scores.with_columns(self._subjects.unify(scores["mapel"]), self._exams.unify(scores["ujian"]))


def _once_per_moment(readings: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A reading with no time may well equal the one before it, so only timed ones can be repeats."""
    readings = readings.with_columns(kunci=Spellings().unify(readings["ruang"]))
    is_repeat = pl.col("waktu").is_not_null() & ~pl.struct("sekolah", "kunci", "waktu", "suhu_c").is_first_distinct()
    kept = readings.filter(~is_repeat).with_columns(pl.col("ruang").first().over("sekolah", "kunci"))
    in_order = sort_naturally(kept.sort("waktu", maintain_order=True), "sekolah", "ruang")
    return in_order, REPEATED_ROW.flag(readings.filter(is_repeat))


def _tables(pupils: pl.DataFrame, scored: pl.DataFrame, attended: pl.DataFrame, readings: pl.DataFrame) -> Tables:
    # Numbered within the school, so that a school's rows mean the same in any later delivery.
    pupils = pupils.with_columns(urut=pl.col("siswa") - pl.col("siswa").first().over("sekolah"))
    who = pupils.select("sekolah", "kelas", "nis", "nama", "urut")
    every_score = as_decimal(pl.int_range(HIGHEST_SCORE + 1), SCORE_DECIMALS).cast(pl.Decimal(5, SCORE_DECIMALS))
    score = pl.select(nilai=every_score).to_series().gather(scored["nilai"])  # quicker than to compute each
    celsius = as_decimal(pl.col("suhu_c"), TEMPERATURE_DECIMALS)
    return {
        Table.PUPILS: pupils.select(*who.columns, *DAYS_BY_STATUS),
        Table.SCORES: who[scored["siswa"]].hstack(scored.select("mapel", "ujian", "tanggal", score)),
        Table.ATTENDANCE: who.drop("nama")[attended["siswa"]].hstack(attended.select("tanggal", "status")),
        Table.TEMPERATURE: readings.select("sekolah", "ruang", "waktu", celsius),
    }

"""The typed rows that reading hands to the gate.

Text is trimmed. A label (`sekolah`, `kelas`, `mapel`, `ujian`, `ruang`) is spelled as it was typed, and is empty,
never null, where the input has none. Numbers are integers, so that all arithmetic is exact.
"""

from dataclasses import dataclass

import polars as pl

from statujian.domain.kinds import Kind

SCORE_DECIMALS = 2
HIGHEST_SCORE = 100 * 10**SCORE_DECIMALS
TEMPERATURE_DECIMALS = 4

PRESENT = ("hadir", "terlambat", "dispensasi")
ABSENT = ("sakit", "izin", "alpa")
STATUS = pl.Enum(PRESENT + ABSENT)

# Where a row came from. `lembar` is the sheet, null in a text file; `baris` is the line or row that the user sees.
ORIGIN = pl.Schema(
    {"sekolah": pl.Categorical(), "berkas": pl.Categorical(), "lembar": pl.Categorical(), "baris": pl.UInt32()}
)

SCHEMAS = {
    Kind.SCORES: pl.Schema(
        {
            **ORIGIN,
            "kelas": pl.Categorical(),
            "mapel": pl.Categorical(),
            "ujian": pl.Categorical(),
            "nis": pl.String(),
            "nama": pl.String(),  # null where there is none
            "tanggal": pl.Date(),  # the exam's date, where the file gives one
            "nilai": pl.Int16(),  # hundredths, after scaling; null where blank or already reported as wrong
            "kosong": pl.Boolean(),  # blank, which the gate judges beside attendance
        }
    ),
    Kind.ATTENDANCE: pl.Schema({**ORIGIN, "nis": pl.String(), "tanggal": pl.Date(), "status": STATUS}),
    Kind.TEMPERATURE: pl.Schema(
        {
            **ORIGIN,
            "ruang": pl.Categorical(),
            "waktu": pl.Datetime("us"),  # on the school's clock; null where there is none
            "suhu_c": pl.Int32(),  # ten-thousandths
        }
    ),
}


@dataclass(frozen=True)
class Chunk:
    """Some rows of one kind, in the order of their files, and what was found while reading them."""

    kind: Kind
    rows: pl.DataFrame
    findings: pl.DataFrame

"""The tables of a processed delivery. docs/data-contract.md lists their columns."""

from enum import StrEnum


class Table(StrEnum):
    # From the gate
    PUPILS = "daftar_siswa"
    SCORES = "nilai"
    ATTENDANCE = "kehadiran"
    TEMPERATURE = "suhu"
    FINDINGS = "pelanggaran"
    # From the aggregation
    STANDINGS = "peringkat"
    BY_CLASS = "ringkasan_kelas"
    BY_SCHOOL = "ringkasan_sekolah"
    OVERALL = "ringkasan_umum"
    BY_ROOM = "ringkasan_suhu"
    # Not stored: `SCORE_COLUMNS` of each score, beside its row of `STANDINGS`
    RANKED = "siswa"


SCORE_COLUMNS = ("sekolah", "kelas", "mapel", "ujian", "nis", "nama", "nilai")
CLEAN = (Table.PUPILS, Table.SCORES, Table.ATTENDANCE, Table.TEMPERATURE)
SUMMARIES = (Table.BY_CLASS, Table.BY_SCHOOL, Table.OVERALL, Table.BY_ROOM)
RESULTS = (*SUMMARIES, Table.RANKED)

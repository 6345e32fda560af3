"""The names of the reports' files, for code that must not import Polars."""

from statujian.domain.tables import Table

PAGE_FILE = "laporan.html"
BOOK_FILE = "laporan.xlsx"
PUBLIC_FILE = "publik.csv"
PUPILS_FILE = f"{Table.RANKED}.csv"

SCHOOL_TABLES = (Table.BY_CLASS, Table.BY_SCHOOL, Table.RANKED, Table.BY_ROOM, Table.FINDINGS)
SCHOOL_FILES = (PAGE_FILE, BOOK_FILE, *(f"{table}.csv" for table in SCHOOL_TABLES))

TERM_PAGE = "rekap.html"
TERM_BOOK = "rekap.xlsx"
TERM_CLASSES = "rekap_kelas.csv"
TERM_PUPILS = "rekap_siswa.csv"
TERM_ATTENDANCE = "rekap_kehadiran.csv"

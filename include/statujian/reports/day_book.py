"""`laporan.xlsx`"""

from pathlib import Path

import polars as pl

from statujian.domain import rollups
from statujian.domain.grades import bands
from statujian.domain.presence import DAYS_BY_STATUS
from statujian.domain.rows import ABSENT
from statujian.domain.spread import QUARTILES
from statujian.domain.summaries import EXAM
from statujian.domain.tables import Table
from statujian.language import Text
from statujian.reports.concerns import Concern
from statujian.reports.content import DayReport
from statujian.reports.glossary import glossary
from statujian.reports.sheets import MOST_ROWS, Book, new_book, side_by_side
from statujian.reports.words import FOLLOW_UPS, HEADERS

MOST_LEGERS = 100
MOST_LEGER_SCORES = 60_000
MOST_EXAMS_ACROSS = 200
MOST_EXAMS_WITH_RANKS = 10  # more would not fit across a page
MOST_SCHOOL_CELLS = 100_000
MOST_SCHOOLS = 20_000
MOST_FOLLOW_UPS = 10_000
MOST_FINDINGS = 2_000

SUMMARY = Text("Ringkasan", "Summary")
BY_CLASS = Text("Per kelas", "By class")
BY_SCHOOL = Text("Per sekolah", "By school")
DISTRIBUTION = Text("Sebaran", "Distribution")
LEGER = Text("Leger {name}", "Leger {name}")
ATTENDANCE = Text("Kehadiran", "Attendance")
TEMPERATURE = Text("Suhu", "Temperature")
FINDINGS = Text("Temuan", "Findings")
LEGERS_LEFT_OUT = Text(
    "Leger dimuat untuk {shown} dari {total} kelas. Semua nilai ada di siswa.csv.",
    "There are legers for {shown} of {total} classes. Every score is in siswa.csv.",
)
PUBLISHED, HELD, OUTDATED, MISSING = (
    Text("Terbit", "Published"),
    Text("Ditahan", "Held"),
    Text("Ditahan, hasil lama", "Held, earlier results"),
    Text("Belum mengirim", "Not delivered"),
)

FIGURES = (
    "jumlah_siswa",
    "jumlah_nilai",
    "rata_nilai",
    *QUARTILES,
    "simpangan_baku",
    "kkm",
    "jumlah_tuntas",
    "persen_tuntas",
    "persen_hadir",
)
DAYS = ("persen_hadir", *DAYS_BY_STATUS)
UNDER_LEGER = {"kkm": 1, "rata_nilai": 1, "tertinggi": 2, "terendah": 2, "simpangan_baku": 2, "persen_tuntas": 1}


def write_day_book(report: DayReport, concerns: list[Concern], path: Path) -> None:
    settings = report.delivery.settings
    with new_book(path, report.words, f"{report.subject} · {report.origin}", settings.report) as book:
        summary = book.sheet(report.words(SUMMARY), report.title)
        summary.alerts(concerns)
        summary.table(report.exams.select(*EXAM, *FIGURES), frozen=2, file="ringkasan_sekolah.csv")
        summary.concerns(concerns)
        if report.school:
            _classes(book, report)
            _distribution(book, report)
            _follow_ups(book, report)
            present = report.groups.drop_nulls("hadir").select("kelas", "jumlah_siswa", *DAYS)
            book.sheet(report.words(ATTENDANCE)).table(present, file="ringkasan_kelas.csv")
            book.sheet(report.words(TEMPERATURE)).table(report.rooms.drop("sekolah"), file="ringkasan_suhu.csv")
        else:
            _schools(book, report)
            _distribution(book, report)
        _findings(book, report)
        book.definitions(glossary(settings, of_pupils=bool(report.school)))
        if report.school:
            summary.note(_legers(book, report))


def _classes(book: Book, report: DayReport) -> None:
    keys, scores = ("kelas", *EXAM), report.delivery.settings.scores
    counts = {f":{grade}": (pl.col("predikat") == grade).sum() for grade in bands(scores.kkm, scores)}
    grades = report.scan(Table.RANKED).group_by(keys).agg(**counts)
    rows = report.results.lazy().select(*keys, *FIGURES).join(grades, on=keys, maintain_order="left")
    book.sheet(report.words(BY_CLASS)).table(rows.collect(), frozen=3, file="ringkasan_kelas.csv")


def _distribution(book: Book, report: DayReport) -> None:
    keys = ("kelas", *EXAM) if report.school else EXAM
    lowest = report.histogram.select(pl.col("rentang").min()).item() or 0
    counts = {_interval_name(n): pl.col("banyak").filter(rentang=n).sum() for n in range(lowest, rollups.BINS)}
    rows = (report.results if report.school else report.exams).select(keys)
    counted = rows.join(report.histogram.group_by(keys).agg(**counts), on=keys, maintain_order="left")
    book.sheet(report.words(DISTRIBUTION)).table(counted, frozen=len(keys), file="siswa.csv")


def _interval_name(interval: int) -> str:
    start = interval * rollups.BIN_WIDTH
    return f":{start}–100" if interval == rollups.BINS - 1 else f":{start}–<{start + rollups.BIN_WIDTH}"


def _legers(book: Book, report: DayReport) -> str:
    """Gives a note if some classes do not fit."""
    sizes = report.results.group_by("kelas", maintain_order=True).agg(siswa=pl.col("jumlah_siswa").max(), uji=pl.len())
    cells = pl.col("siswa") * pl.col("uji")
    fitting = sizes.filter(pl.col("siswa") <= MOST_ROWS, pl.col("uji") <= MOST_EXAMS_ACROSS, cells <= MOST_LEGER_SCORES)
    classes = fitting.filter(cells.cum_sum() <= MOST_LEGER_SCORES)["kelas"].head(MOST_LEGERS).to_list()
    fits = pl.col("kelas").is_in(classes)
    scores = report.numbered(report.scan(Table.RANKED).filter(fits).collect())
    absences = (pl.when(pl.sum_horizontal(DAYS_BY_STATUS) > 0).then(name) for name in ABSENT if report.has_attendance)
    pupils = report.scan(Table.PUPILS).filter(fits).select("kelas", "nis", "nama", *absences).collect()
    pupils = pupils.join(rollups.standings(scores).drop("sekolah"), on=["kelas", "nis"], maintain_order="left")
    overall = ("rata_nilai", "peringkat") if report.exams.height > 1 else ()
    per_exam = ("nilai", "predikat", *(("peringkat",) if report.exams.height <= MOST_EXAMS_WITH_RANKS else ()))
    for name in classes:
        wide = side_by_side(scores.filter(kelas=name), ["nis"], "uji", per_exam)
        rows = pupils.filter(kelas=name).join(wide, on="nis", maintain_order="left").with_row_index("no", 1)
        rows = rows.select("no", "nis", "nama", *wide.columns[1:], *overall, *(ABSENT if report.has_attendance else ()))
        results = report.results.filter(kelas=name).to_dicts()
        sheet = book.sheet(report.words(LEGER, name=name))
        marks = {f"nilai|{result['uji']}": result["kkm"] for result in results}
        places = sheet.table(rows, frozen=3, file="siswa.csv", sortable=False, groups=report.exam_names, limits=marks)
        for figure, decimals in UNDER_LEGER.items():
            figures = {places[column]: result[figure] for column, result in zip(marks, results, strict=True)}
            sheet.footer(report.words.header(figure), figures, len(per_exam), decimals)
        sheet.keep_on_one_page()
    return report.words(LEGERS_LEFT_OUT, shown=len(classes), total=sizes.height) if len(classes) < sizes.height else ""


def _follow_ups(book: Book, report: DayReport) -> None:
    for kind, title in FOLLOW_UPS.items():
        pupils = report.scan(Table.RANKED).filter(tindak_lanjut=kind)
        by_exam = pupils.join(report.exams.lazy().select(*EXAM, "uji"), on=EXAM, maintain_order="left").sort(
            "uji", maintain_order=True
        )
        rows = by_exam.select(*EXAM, "kelas", "nis", "nama", *(() if kind == "susulan" else ("nilai",)))
        book.sheet(report.words(title)).table(rows, frozen=0, file="siswa.csv", most=MOST_FOLLOW_UPS)


def _findings(book: Book, report: DayReport) -> None:
    place = (*(() if report.school else ("sekolah",)), "berkas", "lembar", "baris", "kolom")
    errors_first = report.scan(Table.FINDINGS).sort("tingkat", maintain_order=True)
    rows = errors_first.select("tingkat", "aturan", *place, "isi", "pesan")
    book.sheet(report.words(FINDINGS)).table(rows, frozen=0, file="pelanggaran.csv", most=MOST_FINDINGS)


def _schools(book: Book, report: DayReport) -> None:
    """Every school has a row, also one that is held or missing."""
    words = report.words
    states = [
        (school.name, words(PUBLISHED if not school.held else OUTDATED if school.delivery else HELD), school.delivery)
        for school in report.delivery.verdict.schools
    ] + [(name, words(MISSING), None) for name in report.delivery.missing]
    roll = pl.DataFrame(
        states, {"sekolah": pl.Categorical(), "keadaan": pl.String(), "kiriman": pl.UInt32()}, orient="row"
    )
    across = min(MOST_EXAMS_ACROSS, MOST_SCHOOL_CELLS // (2 * roll.height))
    rooms = report.rooms.group_by("sekolah").agg(pl.col("suhu_maks").max())
    for figures in (
        report.groups.select("sekolah", "jumlah_siswa", "persen_tuntas", "persen_hadir", *ABSENT),
        rooms,
        side_by_side(
            report.results.filter(pl.col("uji") < across), ["sekolah"], "uji", ("rata_nilai", "persen_tuntas")
        ),
    ):
        roll = roll.join(figures, on="sekolah", how="left", maintain_order="left")
    sheet = book.sheet(words(BY_SCHOOL))
    if cut := words.cut_short(across, report.exams.height, "ringkasan_sekolah.csv"):
        sheet.note(f"{words(HEADERS['mapel'])}: {cut}")
    sheet.table(roll, most=MOST_SCHOOLS, file="ringkasan_sekolah.csv", groups=report.exam_names)

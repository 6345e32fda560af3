"""Score rows: the value, and the class, subject and exam that it belongs to."""

from decimal import Decimal

import polars as pl

from statujian.domain.exact import half_up
from statujian.domain.findings import Level, Rule
from statujian.domain.frames import per_distinct, per_value
from statujian.domain.rows import HIGHEST_SCORE
from statujian.reading import leger
from statujian.reading.batches import Batch
from statujian.reading.cells import FORMULA_FAULT, NUMBER, UNIT, bare, mended, units
from statujian.reading.columns import UNREAD_COLUMN
from statujian.reading.dates import dates
from statujian.reading.identity import check_formulas, check_school, label, names, with_nis
from statujian.reading.layout import MISSING_COLUMN
from statujian.reading.scales import with_own_scales
from statujian.reading.sections import Section
from statujian.reading.titles import class_in, narrows

NOT_A_NUMBER = Rule(
    "nilai_bukan_angka",
    Level.ERROR,
    "Nilai ini bukan angka. Tulis angkanya, seperti 82,5, atau kosongkan jika siswa tidak ikut ujian.",
    "This score is no number. Write the number, such as 82.5, or leave it blank if the pupil missed the exam.",
)
OUT_OF_RANGE = Rule(
    "nilai_di_luar_rentang",
    Level.ERROR,
    "Nilai ini di luar rentang 0–{}. Perbaiki, atau isi scale di settings.toml jika nilai tertingginya berbeda.",
    "This score is outside 0–{}. Correct it, or set scale in settings.toml if the highest mark is another.",
)
SMALL_SCORES = Rule(
    "skala_kecil",
    Level.WARNING,
    "Semua nilai di berkas ini 10 atau kurang, dan dibaca dari 100. Jika nilai tertingginya 10, "
    "isi scale = 10 di bagian [scores] pada settings.toml.",
    "All scores in this file are 10 or less, and were read as out of 100. If they are out of 10, "
    "set scale = 10 under [scores] in settings.toml.",
)
HIDDEN_PERCENTAGE = Rule(
    "nilai_mungkin_persen",
    Level.ERROR,
    "Nilai ini mungkin persentase: berkas .xls menyimpan 80% sebagai 0,8. Simpan Sebagai .xlsx.",
    "This score may be a percentage: an .xls file keeps 80% as 0.8. Save it as .xlsx.",
)
MISSING_CLASS = Rule(
    "kelas_kosong",
    Level.ERROR,
    "Kelas kosong. Isi kelas di setiap baris, tanpa sel gabungan.",
    "The class is missing. Fill it in on every row, without merged cells.",
)
CLASS_FROM_TITLE = Rule(
    "kelas_dari_judul", Level.WARNING, "Kelas {} diambil dari baris judul ini.", "Class {} comes from this title line."
)
CLASS_FROM_SHEET = Rule(
    "kelas_dari_lembar", Level.WARNING, "Kelas {} diambil dari nama lembar.", "Class {} comes from the sheet's name."
)
CLASS_FROM_FILE = Rule(
    "kelas_dari_berkas", Level.WARNING, "Kelas {} diambil dari nama berkas.", "Class {} comes from the file's name."
)
SUBJECT_FROM_TITLE = Rule(
    "mapel_dari_judul",
    Level.WARNING,
    "Mata pelajaran {} diambil dari baris judul ini.",
    "The subject {} comes from this title line.",
)

_SCORE = rf"^(?P<score>{NUMBER})\s*(?:(?P<percent>%)|/\s*(?P<out_of>{NUMBER}))?$"


def typed(batch: Batch) -> pl.DataFrame:
    rows = batch.rows
    check_school(batch, rows)
    rows = rows.with_columns(label(batch, rows, column) for column in ("kelas", "mapel", "ujian"))
    if batch.sections.have("ujian"):
        rows = _without_marks_as_exams(batch, rows)
    if rows["lebar"].any():
        rows = leger.named(batch, _with_titles(batch, leger.subjects(batch, rows)))
    else:
        rows = _with_titles(batch, rows)
    rows = _with_scores(batch, rows)
    rows = rows.with_columns(tanggal=dates(batch, rows, batch.sections.header("tanggal"), required=False))
    if batch.sections.have("tanggal"):
        day = pl.col("tanggal").cast(pl.String).cast(pl.Categorical)
        rows = rows.with_columns(
            ujian=pl.coalesce("ujian", pl.when(batch.sections.header("ujian").is_null()).then(day))
        )
    rows = with_nis(batch, _with_class(batch, rows))
    rows = rows.drop_nulls("kelas") if rows["kelas"].has_nulls() else rows
    return rows.with_columns(pl.col("mapel", "ujian").fill_null(""), nama=names(batch, rows))


def _with_scores(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    scale = batch.context.settings.scores.scale
    rows = with_own_scales(batch, rows)
    rows = rows.hstack(per_distinct(rows["isi"], lambda texts: _parsed(texts, scale)))
    if rows["nilai"].has_nulls():
        wrong = rows.filter(pl.col("nilai").is_null() & ~pl.col("kosong"))
        text = pl.col("isi").str.strip_chars()
        cells = {"kolom": pl.col("kolom"), "isi": text}
        highest = pl.coalesce(text.str.extract(r"/\s*(.*)"), pl.lit(f"{scale.normalize():f}"))
        batch.flag(OUT_OF_RANGE, wrong.filter("is_number"), **cells, rincian=highest)
        check_formulas(batch, wrong, text, pl.col("kolom"))
        batch.flag(NOT_A_NUMBER, wrong.filter(~pl.col("is_number"), ~text.str.contains(FORMULA_FAULT)), **cells)
    if scale == 100:
        highest_of_files = rows.group_by("berkas").agg(pl.col("sekolah").first(), pl.col("nilai").max())
        small = highest_of_files.filter(pl.col("nilai") <= HIGHEST_SCORE // 10)
        if batch.is_partial and not small.is_empty():
            small = small.filter(batch.whole_files(_highest)["nilai"].to_frame().max().item() <= HIGHEST_SCORE // 10)
        batch.flag(SMALL_SCORES, small)
        if unsure := [number for number, section in enumerate(batch.sections.all) if section.sheet.hides_formats]:
            is_a_share = pl.col("isi").cast(pl.Float64, strict=False).is_between(0, 1, closed="right")
            shares = rows.filter(pl.col("bagian").is_in(unsure), is_a_share)
            batch.flag(HIDDEN_PERCENTAGE, shares, kolom=pl.col("kolom"), isi=pl.col("isi"))
    return rows


def _highest(batch: Batch) -> pl.DataFrame:
    return _parsed(batch.rows["isi"].unique(), Decimal(100)).select(pl.col("nilai").max())


def _parsed(texts: pl.Series, scale: Decimal) -> pl.DataFrame:
    """Scales, checks the range, then rounds. `8 / 10` and `80%` carry their own scale."""
    text = pl.col("text")
    parts = pl.select(text=mended(texts, f"^{NUMBER}$", bare)).with_columns(plain=text.str.contains(f"^{NUMBER}$"))
    parts = parts.with_columns(parts=pl.when(~pl.col("plain")).then(text).str.extract_groups(_SCORE)).unnest("parts")
    own_scale = pl.when(pl.col("percent").is_not_null()).then(100 * UNIT).otherwise(units(pl.col("out_of")))
    parts = parts.with_columns(
        score=units(pl.when("plain").then(text).otherwise("score")), top=own_scale.fill_null(int(scale * UNIT))
    )
    score, top = pl.col("score"), pl.col("top")
    return parts.select(
        nilai=pl.when(score.is_between(0, top) & (top > 0)).then(half_up(score * HIGHEST_SCORE, top)).cast(pl.Int16),
        kosong=text.is_null(),
        is_number=score.is_not_null(),
    )


def _without_marks_as_exams(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """In `Tugas | Ujian | Nilai Akhir`, the column `Ujian` holds marks, and names no exams."""
    is_a_mark = per_value(rows["ujian"], lambda exam: exam.str.contains(r"^(?:[3-9][0-9]|100)(?:[.,][0-9]+)?$"))
    if not is_a_mark.any():
        return rows
    marked = rows.filter(is_a_mark).unique("bagian", keep="first", maintain_order=True)
    headers = {"kolom": batch.sections.header("ujian"), "rincian": batch.sections.header("nilai")}
    batch.flag(UNREAD_COLUMN, marked, baris=None, **headers)
    return rows.with_columns(ujian=pl.when(~pl.col("bagian").is_in(marked["bagian"].implode())).then("ujian"))


def _with_titles(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """Fills in the class and the subject where a table has no column for them."""
    lacking = [{"kelas", "mapel"} - section.layout.columns.keys() for section in batch.sections.all]
    if not any(
        "kelas" in lacks or lacks & each.facts.keys() for lacks, each in zip(lacking, batch.sections.all, strict=True)
    ):
        return rows
    classes: list[str | None] = [None] * len(lacking)
    subjects = classes.copy()
    for number in rows["bagian"].unique():
        section = batch.sections.all[number]
        if "kelas" in lacking[number]:
            classes[number] = _class_of(batch, section)
        if "mapel" in lacking[number] and "mapel" in section.facts:
            subjects[number], line = section.facts["mapel"]
            batch.notes.add(SUBJECT_FROM_TITLE, section.sheet, line, column="mapel", detail=subjects[number])
    spread = batch.sections.spread
    return rows.with_columns(kelas=pl.coalesce("kelas", spread(classes)), mapel=pl.coalesce("mapel", spread(subjects)))


def _class_of(batch: Batch, section: Section) -> str | None:
    sheet = section.sheet
    title, line = section.facts.get("kelas", (None, None))
    sources = [
        (CLASS_FROM_TITLE, title, line),
        (CLASS_FROM_SHEET, class_in(sheet.name or ""), None),
        (CLASS_FROM_FILE, class_in(sheet.stem[len("nilai") :]), None),
    ]
    # `KELAS VII` above a sheet named 7A is the grade, not the class.
    found = [(rule, name, line) for rule, name, line in sources if name]
    found = [each for each in found[1:] if narrows(each[1], found[0][1])] or found
    if not found:
        batch.notes.add(MISSING_COLUMN, sheet, sheet.head.line, column="kelas", detail="kelas")
        return None
    rule, name, line = found[0]
    batch.notes.add(rule, sheet, line, column="kelas", detail=name)
    return name


def _with_class(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    if rows["kelas"].has_nulls():
        header = batch.sections.header("kelas")
        batch.flag(MISSING_CLASS, rows.filter(pl.col("kelas").is_null() & header.is_not_null()), kolom=header)
    return rows

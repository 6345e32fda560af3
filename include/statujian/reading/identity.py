"""Whose row it is: the school, the pupil, and labels such as the class."""

import polars as pl

from statujian.domain.findings import Level, Rule
from statujian.domain.frames import coded
from statujian.domain.labels import name_key
from statujian.reading import limits
from statujian.reading.batches import Batch
from statujian.reading.cells import FORMULA_FAULT, NO_RESULT, bare, cleaned, filled, mended

MISSING_NIS = Rule(
    "nis_kosong",
    Level.ERROR,
    "NIS kosong. Isi NIS siswa ini, atau hapus baris ini jika bukan siswa. "
    'Jika hanya NISN yang terisi, tulis nis = "NISN" di bagian [columns] pada settings.toml.',
    "The NIS is missing. Fill in this pupil's NIS, or delete the row if it is no pupil. "
    'If only the NISN is filled in, set nis = "NISN" under [columns] in settings.toml.',
)
SHORTENED_NIS = Rule(
    "nis_terpotong",
    Level.ERROR,
    "Excel menyingkat NIS ini dan angkanya hilang. Atur format kolomnya menjadi Teks, lalu ketik ulang.",
    "Excel has shortened this NIS and lost digits. Set the column's format to Text, and type it again.",
)
FORMULA_ERROR = Rule(
    "rumus_galat",
    Level.ERROR,
    "Rumus di sel ini menghasilkan galat. Perbaiki rumusnya, atau ketik isinya.",
    "The formula in this cell gives an error. Mend the formula, or type the value.",
)
UNCALCULATED = Rule(
    "rumus_belum_dihitung",
    Level.ERROR,
    "Rumus di sel ini tersimpan tanpa hasilnya. Buka berkas di Excel atau LibreOffice, lalu simpan lagi.",
    "The formula in this cell was saved without its result. Open the file in Excel or LibreOffice, and save it again.",
)
OTHER_SCHOOL = Rule(
    "sekolah_berbeda",
    Level.ERROR,
    "Sekolah ini berbeda dari foldernya, {}. Samakan namanya, atau pindahkan berkas ke folder yang benar.",
    "This school differs from its folder, {}. Make the names the same, or move the file to the right folder.",
)

_EXCEL_DIGITS = 15
_PLAIN_NIS = r"^[A-Za-z0-9-]*[0-9]$"
_PLAIN_NAME = r"^[!-,.-~À-ɏ‘’][!-~À-ɏ‘’]*(?: [!-~À-ɏ‘’]+)*$"


def check_school(batch: Batch, rows: pl.DataFrame) -> None:
    if not batch.sections.have("sekolah"):
        return
    rows = rows.with_columns(isi=label(batch, rows, "sekolah_tertulis", "sekolah"))
    in_folder = rows.filter(pl.col("isi") != pl.col("sekolah"))
    pairs = in_folder.select("sekolah", "isi").unique()
    differs = [name_key(folder) != name_key(typed) for folder, typed in pairs.iter_rows()]
    if any(differs):
        wrong = in_folder.join(pairs.filter(differs), on=pairs.columns, how="semi")
        header = batch.sections.header("sekolah")
        batch.flag(OTHER_SCHOOL, wrong, kolom=header, isi=pl.col("isi"), rincian=pl.col("sekolah"))


def check_formulas(batch: Batch, rows: pl.DataFrame, cell: pl.Expr, header: pl.Expr) -> None:
    faulty = rows.filter(cell.str.contains(FORMULA_FAULT))
    batch.flag(FORMULA_ERROR, faulty.filter(cell != NO_RESULT), kolom=header, isi=cell)
    batch.flag(UNCALCULATED, faulty.filter(cell == NO_RESULT), kolom=header)


def with_nis(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """Cleans `nis`, and drops the rows that have none."""
    nis = rows["nis"]
    numbers = nis.cast(pl.UInt64, strict=False)
    if (numbers >= 10**_EXCEL_DIGITS).any():
        rows = _without_rounded(batch, rows)
        nis = rows["nis"]
    if not numbers.has_nulls():
        return rows
    nis = mended(nis, _PLAIN_NIS, lambda cell: bare(cell).str.replace(r"^([0-9]+)[.,]0{1,2}$", "$1"))
    rows = rows.with_columns(nis=_within_limit(batch, rows, nis, "nis"))
    header = batch.sections.header("nis")
    batch.flag(MISSING_NIS, rows.filter(pl.col("nis").is_null()), kolom=header, isi=cleaned(pl.col("nama")))
    shortened = r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+$"
    is_lost = rows["nis"].str.contains(f"{shortened}|{FORMULA_FAULT}")
    lost = rows.filter(is_lost)
    batch.flag(SHORTENED_NIS, lost.filter(pl.col("nis").str.contains(shortened)), kolom=header, isi=pl.col("nis"))
    check_formulas(batch, lost, pl.col("nis"), header)
    return rows.filter(~is_lost)


def _without_rounded(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """A workbook keeps 15 digits of a number. Where all longer ones go on in zeros, different pupils have merged."""
    is_long = pl.col("nis").str.contains(f"^[0-9]{{{_EXCEL_DIGITS + 1},}}$").fill_null(False)
    in_zeros = pl.col("nis").str.slice(_EXCEL_DIGITS).str.contains("^0+$")
    all_do = in_zeros.filter(is_long).all() & (pl.col("baris").filter(is_long).n_unique() > 1)
    is_rounded = is_long & pl.col("lembar").is_not_null() & all_do.over("bagian")
    batch.flag(SHORTENED_NIS, rows.filter(is_rounded), kolom=batch.sections.header("nis"), isi=pl.col("nis"))
    return rows.filter(~is_rounded)


def names(batch: Batch, rows: pl.DataFrame) -> pl.Series:
    name = mended(rows["nama"], _PLAIN_NAME, lambda cell: pl.when(cleaned(cell) != "-").then(cleaned(cell)))
    return _within_limit(batch, rows, name, "nama")


def label(batch: Batch, rows: pl.DataFrame, column: str, header: str | None = None) -> pl.Series:
    """A column such as the class, cleaned; null where it is blank."""
    typed = rows[column]
    if typed.null_count() == len(typed):
        return pl.Series(column, dtype=pl.Categorical).extend_constant(None, len(typed))
    texts, places = coded(typed)
    if _may_be_too_long(texts):
        texts, places = coded(_within_limit(batch, rows, typed.cast(pl.String), header or column))
    labels = pl.select(filled(cleaned(pl.lit(texts)))).to_series()
    if labels.str.contains(FORMULA_FAULT).any():
        check_formulas(batch, rows, pl.col(column).cast(pl.String), batch.sections.header(header or column))
    return labels.cast(pl.Categorical)[places].alias(column)


def _may_be_too_long(cells: pl.Series) -> bool:
    return (cells.str.len_bytes() > limits.CELL_LENGTH).any()


def _within_limit(batch: Batch, rows: pl.DataFrame, cells: pl.Series, column: str) -> pl.Series:
    if not _may_be_too_long(cells):
        return cells
    too_long = cells.str.len_chars() > limits.CELL_LENGTH
    batch.flag(
        limits.CELL_TOO_LONG,
        rows.with_columns(isi=cells).filter(too_long),
        kolom=batch.sections.header(column),
        isi=pl.col("isi"),
        rincian=str(limits.CELL_LENGTH),
    )
    return cells.str.head(limits.CELL_LENGTH)

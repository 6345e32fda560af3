"""From columns by place to the contract's columns, and what lies in the others."""

import polars as pl

from statujian.domain.findings import Level, Rule
from statujian.domain.frames import per_value, row_numbers
from statujian.domain.kinds import Kind
from statujian.reading.cells import NUMBER, cleaned, column_letter
from statujian.reading.layout import Layout, cell_at
from statujian.reading.sifting import CELLS
from statujian.reading.vocabulary import HEADERS, REMARK, could_be_a_subject, squash

NUMBER_BEYOND = Rule(
    "angka_di_luar_kolom",
    Level.ERROR,
    "Ada angka di kanan kolom terakhir. Jika ini pecahan seperti 82,5, tulis 82.5 atau simpan sebagai .xlsx; "
    "jika bukan, beri kolomnya judul.",
    "A number stands to the right of the last column. If it is a decimal such as 82,5, write 82.5 or save as .xlsx; "
    "if not, give its column a header.",
)
SPLIT_DECIMAL = Rule(
    "koma_desimal_terpisah",
    Level.ERROR,
    "Angka ini tampaknya terbelah oleh koma desimal. Tulis dengan titik, seperti 82.5, atau simpan sebagai .xlsx.",
    "A decimal comma seems to have split this number. Write it with a point, such as 82.5, or save as .xlsx.",
)
TEXT_BEYOND = Rule(
    "teks_di_luar_kolom",
    Level.WARNING,
    "Teks di kanan kolom terakhir diabaikan. Jika baris ini bergeser, periksa koma di dalamnya.",
    "Text to the right of the last column was ignored. If this row has shifted, check the commas in it.",
)
UNREAD_COLUMN = Rule(
    "kolom_diabaikan",
    Level.WARNING,
    "Kolom berisi angka ini tidak dibaca, karena nilai diambil dari kolom {}.",
    "This column of numbers was not read, because the scores come from the column {}.",
)

_IS_NUMBER = rf"^{NUMBER}\s*(?:%|°?C)?$"


def reshape(grid: pl.DataFrame, layout: Layout, kind: Kind, findings: list[pl.DataFrame]) -> pl.DataFrame:
    """One row for each value, in the order in which a person reads them."""
    if "sekolah" in layout.columns:
        own = per_value(grid[f"c{layout.columns['sekolah']}"], lambda cell: cleaned(cell).cast(pl.Categorical))
        school = pl.coalesce(pl.when(pl.col("sekolah") != "").then("sekolah"), own, "sekolah")
        grid = grid.with_columns(sekolah=school, sekolah_tertulis=own)
    else:
        grid = grid.with_columns(sekolah_tertulis=pl.lit(None, pl.Categorical))
    shifted = _check_beyond(grid, layout, kind, findings)
    if kind is Kind.TEMPERATURE and shifted is not None:
        grid = grid.filter(~shifted)
    if kind is Kind.SCORES and not layout.wide:
        _check_unread(grid, layout, findings)
    if kind is Kind.SCORES:
        grid = _with_grades(grid, layout)

    named = {
        column: pl.col(f"c{layout.columns[column]}") if column in layout.columns else pl.lit(None, pl.String)
        for column in HEADERS[kind]
        if column not in ("sekolah", "nilai", "status", "suhu_c")
    }
    rows = grid.select("bagian", "sekolah", "sekolah_tertulis", "berkas", "lembar", "baris", **named, lebar=layout.wide)
    values = [grid[f"c{place}"] for place in layout.values]
    names = pl.Series([layout.name(place) for place in layout.values], dtype=pl.Categorical)
    if len(values) == 1:
        return rows.with_columns(isi=values[0], kolom=names.new_from_index(0, rows.height))
    cell = row_numbers(grid.height * len(values))
    row, column = cell // len(values), cell % len(values)
    return rows[row].with_columns(isi=pl.concat(values).gather(column * grid.height + row), kolom=names.gather(column))


def _with_grades(grid: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Under `Tingkat | Kelas`, class A of grade 7 is not class A of grade 8."""
    headers = [squash(header) for header in layout.headers]
    if "tingkat" not in headers or "kelas" not in layout.columns:
        return grid
    grade, group = pl.col(f"c{headers.index('tingkat')}"), pl.col(f"c{layout.columns['kelas']}")
    lacks_it = group.str.contains(r"(?i)^\s*\pL") & ~group.str.contains(r"(?i)^\s*(?:[ivx]+[a-z]?\b|kelas|kls)")
    has_it = grade.str.contains(r"(?i)^\s*(?:[0-9]{1,2}|[ivx]{1,4})\s*$")
    return grid.with_columns(
        pl.when(lacks_it & has_it).then(grade + " " + group).otherwise(group).alias(f"c{layout.columns['kelas']}")
    )


def _check_beyond(grid: pl.DataFrame, layout: Layout, kind: Kind, findings: list[pl.DataFrame]) -> pl.Series | None:
    """Reports the cells to the right of the last header. Returns which rows may have lost a number's decimals."""
    beyond = [grid[name] for name in grid.select(CELLS).columns[len(layout.headers) :]]
    beyond = [per_value(column, cleaned) for column in beyond if column.null_count() < len(column)]
    is_number = [column.str.contains(_IS_NUMBER).fill_null(False) for column in beyond]
    for column, numbers in zip(beyond, is_number, strict=True):
        for rule, found in ((NUMBER_BEYOND, numbers), (TEXT_BEYOND, column.is_not_null() & ~numbers)):
            letter = column_letter(int(column.name[1:]))
            findings.append(rule.flag(grid.filter(found), kolom=letter, isi=pl.lit(column.filter(found))))
    shifted = pl.select(pl.any_horizontal(is_number)).to_series() if beyond else None

    # With a column after the value, the decimals land in that column and not beyond the last one.
    value, after = layout.values[-1], layout.values[-1] + 1
    if kind is Kind.ATTENDANCE or after >= len(layout.headers):
        return shifted
    holds_no_numbers = not layout.headers[after] or REMARK.fullmatch(squash(layout.headers[after]))
    if not holds_no_numbers and (layout.wide or not beyond):
        return shifted
    whole, decimals = pl.col(f"c{value}"), pl.col(f"c{after}")
    too_long = pl.any_horizontal(bool(holds_no_numbers), *(column.is_not_null() for column in beyond))
    split = too_long & pl.col("commas") & whole.str.contains(r"^\s*[0-9]+$") & decimals.str.contains(r"^[0-9]+\s*$")
    found = grid.select(split.fill_null(False)).to_series()
    findings.append(SPLIT_DECIMAL.flag(grid.filter(found), kolom=layout.name(value), isi=whole + "," + decimals))
    return found if shifted is None else found | shifted


def _check_unread(grid: pl.DataFrame, layout: Layout, findings: list[pl.DataFrame]) -> None:
    """Other columns of numbers may be subjects that the teacher expects to see."""
    for place in set(range(layout.columns["nis"], len(layout.headers))) - set(layout.columns.values()):
        header = cell_at(layout.headers, place)
        if not header or could_be_a_subject(header):
            first_rows = grid.filter(pl.col("bagian").is_first_distinct())
            numeric = first_rows.filter(pl.col(f"c{place}").str.contains(r"^\s*[0-9]{1,3}(?:[.,][0-9]+)?\s*$"))
            findings.append(
                UNREAD_COLUMN.flag(numeric, baris=None, kolom=layout.name(place), rincian=layout.header("nilai"))
            )

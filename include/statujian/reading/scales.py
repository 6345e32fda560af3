"""A highest mark that a table states for itself: in a header, in a column, or in a title."""

import re

import polars as pl

from statujian.domain.findings import Level, Rule
from statujian.domain.frames import per_value
from statujian.reading.batches import Batch
from statujian.reading.cells import NUMBER, UNIT, bare, units
from statujian.reading.sections import Section

UNSURE_SCALE = Rule(
    "skala_ambigu",
    Level.ERROR,
    "Tabel ini menyebut skor maksimal {}, tetapi tidak jelas apakah nilainya dihitung dari skor itu. "
    "Tulis skalanya di judul kolom, seperti Nilai (0-40) atau Nilai (0-100).",
    "This table states a highest mark of {}, but it is unclear whether its scores are out of that. "
    "Write the scale in the header, such as Nilai (0-40) or Nilai (0-100).",
)

_IN_HEADER = r"(?i)\((?:(?:skala )?0 ?[-–] ?|(?:skala|maks[a-z]*|max[a-z]*)[ .:]*)([1-9][0-9]{0,3})\)"
_IN_TITLE = re.compile(r"(?i)\b(?:skor (?:maks|max)[a-z]*|max[a-z]*\.? score)[\s.:=]+([1-9][0-9]{0,3})\b")
_A_STATISTIC = re.compile(r"(?i)\b(?:skor (?:min|terendah)|min[a-z]*\.? score)")
# A `skor` is points as they were counted. A `nilai` may have been scaled already.
_POINTS = r"(?i)skor|score|mark|point|out of"
_EXAM = ("bagian", "sekolah", "kelas", "kolom", "mapel", "ujian")


def with_own_scales(batch: Batch, rows: pl.DataFrame) -> pl.DataFrame:
    """Rewrites a plain score that is out of 40 as `32/40`, and holds a table where it only may be."""
    sections = batch.sections
    titled = [_in_titles(section) for section in sections.all]
    headed = any(re.search(_IN_HEADER, header) for layout in sections.layouts for header in layout.headers)
    if not (headed or any(titled) or sections.have("maksimal")):
        return rows
    rows = rows.with_columns(score=per_value(rows["isi"], _number), stated=per_value(rows["maksimal"], _number))
    in_column = pl.col("stated").forward_fill().over("bagian")  # it may be a merged cell
    rows = rows.with_columns(stated=pl.coalesce(in_column, sections.spread(titled).cast(pl.String)))
    score, stated, own = pl.col("score"), pl.col("stated"), pl.col("own")
    headers = (pl.col("kolom"), sections.header("maksimal"))
    are_points = pl.all_horizontal(header.cast(pl.String).str.contains(_POINTS) for header in headers).fill_null(False)
    is_one_mark = (units(stated).drop_nulls().n_unique() == 1).over(_EXAM)  # and not each pupil's own best
    in_header = per_value(rows["kolom"], lambda header: header.str.extract(_IN_HEADER))
    rows = rows.with_columns(own=pl.coalesce(in_header, pl.when(are_points & is_one_mark).then(stated)))
    scale = int(batch.context.settings.scores.scale * UNIT)
    could_be_out_of = (are_points | is_one_mark) & (units(score) <= units(stated)).all().over(_EXAM)
    unsure = rows.filter(score.is_not_null(), own.is_null(), units(stated) != scale, could_be_out_of)
    once = unsure.unique(_EXAM, keep="first", maintain_order=True)
    batch.flag(UNSURE_SCALE, once, baris=None, kolom=pl.col("kolom"), rincian=stated)
    return rows.with_columns(isi=pl.coalesce(pl.when(units(own) != scale).then(score + "/" + own), "isi"))


def _number(cell: pl.Expr) -> pl.Expr:
    return pl.when(bare(cell).str.contains(f"^{NUMBER}$")).then(bare(cell))


def _in_titles(section: Section) -> str | None:
    """Beside a lowest score, a highest one is what some pupil got."""
    titles = "\n".join(" ".join(row) for _, row in section.sheet.head.titles)
    return found[1] if (found := _IN_TITLE.search(titles)) and not _A_STATISTIC.search(titles) else None

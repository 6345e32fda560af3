"""Who is who: one number for each pupil, whichever rows and files name them."""

from itertools import accumulate

import polars as pl

from statujian.domain.findings import Level, Rule, gather
from statujian.domain.frames import packed, places_among, run_numbers, sorted_by, starts_run
from statujian.domain.labels import class_key, in_class_order
from statujian.domain.spellings import Spellings, nis_order, ranks

TWO_NAMES = Rule(
    "nama_bertentangan",
    Level.ERROR,
    id="NIS {} dipakai dengan lebih dari satu nama. Betulkan NIS atau namanya.",
    en="Pupil number {} is used with more than one name. Correct the number or the name.",
)
TWO_CLASSES = Rule(
    "kelas_bertentangan",
    Level.ERROR,
    id="NIS {} tercatat di lebih dari satu kelas. Betulkan NIS atau kelasnya.",
    en="Pupil number {} is in more than one class. Correct the number or the class.",
)
LOST_ZEROS = Rule(
    "nol_depan_hilang",
    Level.WARNING,
    id="Dibaca sebagai NIS {}, yang hanya berbeda angka nol di depannya. Simpan kolom NIS sebagai teks.",
    en="Read as pupil number {}, which differs only in its leading zeros. Save this column as text.",
)

ROW = pl.int_range(pl.len(), dtype=pl.UInt32)
_UNPADDED = pl.col("nis").str.strip_chars_start("0")


def numbered(*tables: pl.DataFrame) -> list[pl.DataFrame]:
    """Adds `no_nis`, which sorts as `nis` should, and `siswa`: the first row, of all tables, that names the pupil."""
    schools, numbers = (pl.concat([rows[name] for rows in tables]) for name in ("sekolah", "nis"))
    starts = starts_run(schools, numbers)  # a leger or a grid names each pupil many times in a row
    order = nis_order(numbers.filter(starts))
    runs = pl.DataFrame({"siswa": starts.arg_true(), "kunci": packed(schools.filter(starts).to_physical(), order)})
    pupils = runs.rechunk().select(pl.col("siswa").first().over("kunci"), no_nis=order)[run_numbers(starts)]
    offsets = accumulate((rows.height for rows in tables), initial=0)
    return [rows.hstack(pupils.slice(offset, rows.height)) for rows, offset in zip(tables, offsets, strict=False)]


def identify(scores: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Takes `numbered` scores. Gives them, the pupils in the order of a class list, and the findings.

    `siswa` becomes a position among those pupils, and `rombel` numbers their classes in the same order.
    """
    scores = scores.with_columns(rombel=Spellings(class_key).unify(scores["kelas"]))
    scores, lost_zeros = _restore_zeros(scores)
    name = pl.col("nama")
    if scores["nama"].has_nulls():
        scores = scores.with_columns(name.fill_null(name.first(ignore_nulls=True).over("siswa")))
    findings = gather(
        [
            lost_zeros,
            _disagreements(scores, TWO_CLASSES, "kelas", compared=pl.col("rombel")),
            _disagreements(scores, TWO_NAMES, "nama", compared=name.str.to_lowercase().str.replace_all(r"[\W_]", "")),
        ]
    )
    pupils = _class_lists(scores.filter(pl.col("siswa") == ROW))
    own = places_among(pupils["pertama"], scores["siswa"])
    scores = scores.drop("kelas", "nama", "no_nis").with_columns(siswa=own, rombel=pupils["rombel"][own])
    return scores, pupils.with_columns(siswa=ROW), findings


def recognise(rows: pl.DataFrame, pupils: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Does the same to rows that were numbered after the scores. `siswa` is null where no pupil fits."""
    rows = rows.drop("no_nis").with_columns(siswa=places_among(pupils["pertama"], rows["siswa"]))
    if not rows["siswa"].has_nulls():
        return rows, gather([])
    only_fits = _only_fits(pupils.select("sekolah", "nis", "siswa"))
    rows = rows.with_columns(inti=pl.when(pl.col("siswa").is_null()).then(_UNPADDED))
    rows = rows.join(only_fits, on=["sekolah", "inti"], how="left", suffix="_utuh", maintain_order="left")
    return _adopt_padded(rows)


def _restore_zeros(scores: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`831` is `00831` if both have one name or, lacking names, if they are in one class of different files."""
    firsts = scores.filter(pl.col("siswa") == ROW).select(
        "sekolah", "nis", "siswa", "nama", "rombel", "berkas", "lembar"
    )
    padded = firsts.filter(pl.col("nis").str.starts_with("0"))
    if padded.is_empty():
        return scores, gather([])
    only_fits = _only_fits(padded)
    elsewhere = (pl.col("berkas") != pl.col("berkas_utuh")) | pl.col("lembar").ne_missing(pl.col("lembar_utuh"))
    same_name = pl.col("nama").str.to_lowercase() == pl.col("nama_utuh").str.to_lowercase()
    same_class = pl.col("rombel") == pl.col("rombel_utuh")
    twins = (
        firsts.join(only_fits, left_on=["sekolah", "nis"], right_on=["sekolah", "inti"], suffix="_utuh")
        .filter(same_name.fill_null(elsewhere & same_class))
        .select("siswa", "siswa_utuh", "nis_utuh")
    )
    return _adopt_padded(scores.join(twins, on="siswa", how="left", maintain_order="left"))


def _only_fits(pupils: pl.DataFrame) -> pl.DataFrame:
    """The pupils whose number, without its leading zeros (`inti`), is still theirs alone."""
    return pupils.with_columns(inti=_UNPADDED).filter(pl.len().over("sekolah", "inti") == 1)


def _adopt_padded(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    matched = rows.filter(pl.col("siswa_utuh").is_not_null())
    findings = LOST_ZEROS.flag(matched, kolom="nis", isi=pl.col("nis"), rincian=pl.col("nis_utuh"))
    rows = rows.with_columns(siswa=pl.coalesce("siswa_utuh", "siswa"), nis=pl.coalesce("nis_utuh", "nis"))
    return rows.drop("siswa_utuh", "nis_utuh", "inti", strict=False), findings


def _disagreements(scores: pl.DataFrame, rule: Rule, column: str, compared: pl.Expr) -> pl.DataFrame:
    """Every row of each pupil whose rows differ in more than spelling."""
    suspects = scores.filter(pl.col(column) != scores[column][scores["siswa"]])["siswa"]
    if suspects.is_empty():
        return gather([])
    involved = scores.filter(pl.col("siswa").is_in(suspects.implode())).filter(compared.n_unique().over("siswa") > 1)
    return rule.flag(involved, kolom=column, isi=pl.col(column), rincian=pl.col("nis"))


def _class_lists(firsts: pl.DataFrame) -> pl.DataFrame:
    """Each class under its school's first spelling, and pupil 2 before pupil 10."""
    classes = pl.lit(packed(firsts["sekolah"].to_physical(), firsts["rombel"].to_physical()))
    pupils = firsts.select("sekolah", pl.col("kelas").first().over(classes), "nis", "nama", pertama="siswa")
    pupils = sorted_by(pupils, ranks(pupils["sekolah"]), ranks(pupils["kelas"], in_class_order), firsts["no_nis"])
    return pupils.with_columns(rombel=run_numbers(starts_run(pupils["sekolah"], pupils["kelas"])))

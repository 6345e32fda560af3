"""Rows on disk between reading and the gate, so that memory holds one batch of schools however large the day is."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import polars as pl

from statujian.domain.batching import in_batches
from statujian.domain.findings import FINDINGS, Level
from statujian.domain.frames import sorted_by
from statujian.domain.kinds import Kind
from statujian.domain.rows import SCHEMAS, Chunk
from statujian.domain.spellings import distinct, look_up, ranks, sort_naturally
from statujian.parallel import overlapped
from statujian.storage.tables import scan_parquet, write_parquet

BATCH_ROWS = 1_500_000

_FINDINGS = "temuan"
_INDEX = "indeks.parquet"


def write_spool(chunks: Iterable[Chunk], folder: Path) -> None:
    """Each chunk is stored sorted by school, so that a batch takes one slice of it."""
    parts = (
        (rows, table, folder / f"{table}-{number}.parquet")
        for number, chunk in enumerate(chunks)
        for table, rows in ((str(chunk.kind), chunk.rows), (_FINDINGS, chunk.findings))
        if rows.height
    )
    write_parquet(pl.concat(overlapped(lambda part: _write_part(*part), parts)), folder / _INDEX)


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = scan_parquet([folder / _INDEX]).collect()

    def labels_with_scores(self) -> list[str]:
        return distinct(self._index.filter(tabel=str(Kind.SCORES))["sekolah"])

    def labels_with_errors(self) -> list[str]:
        return distinct(self._index.filter("galat")["sekolah"])

    def count(self, kind: Kind) -> int:
        return int(self._index.filter(tabel=str(kind))["banyak"].sum())

    def batches(self, school_of: Callable[[str], str], schools: Collection[str]) -> Iterator["Batch"]:
        """Every row once, in whole schools and in natural order. `schools` come even if they have no rows."""
        owners = {label: school_of(label) for label in distinct(self._index["sekolah"])}
        sizes = Counter(dict.fromkeys(schools, 0))
        for label, rows in self._index.select("sekolah", "banyak").iter_rows():
            sizes[owners[label]] += rows
        for members in in_batches(sizes, BATCH_ROWS):
            yield Batch(self._folder, self._index, members, {a: b for a, b in owners.items() if b in members})


class Batch:
    def __init__(self, folder: Path, index: pl.DataFrame, schools: set[str], owners: dict[str, str]) -> None:
        self.schools = schools
        self._folder = folder
        self._owners = owners
        self._index = index.filter(pl.col("sekolah").is_in(list(owners)))

    def rows(self) -> dict[Kind, pl.DataFrame]:
        return {kind: self._load(kind, SCHEMAS[kind]) for kind in Kind}

    def findings(self) -> pl.DataFrame:
        return self._load(_FINDINGS, FINDINGS)

    def _load(self, table: str, schema: pl.Schema) -> pl.DataFrame:
        spans = (
            self._index.filter(tabel=str(table))
            .group_by("berkas", maintain_order=True)
            .agg(pl.col("awal").min(), akhir=(pl.col("awal") + pl.col("banyak")).max())
        )
        slices = [scan_parquet([self._folder / name])[start:end] for name, start, end in spans.iter_rows()]
        rows = pl.concat([schema.to_frame(), *pl.collect_all(slices)], rechunk=True)
        owner = look_up(rows["sekolah"].cast(pl.Categorical), self._owners, pl.Categorical())
        return rows.with_columns(owner.cast(schema["sekolah"])).drop_nulls("sekolah")


def _write_part(rows: pl.DataFrame, table: str, path: Path) -> pl.DataFrame:
    """Gives the index rows that say where each school's rows are."""
    labels = rows["sekolah"].cast(pl.Categorical)
    write_parquet(sorted_by(rows, ranks(labels)), path)
    runs = labels.rle().struct.rename_fields(["banyak", "sekolah"]).struct.unnest()
    spans = runs.group_by("sekolah", maintain_order=True).sum().with_row_index("pertama")
    faulty = distinct(labels.filter(rows["tingkat"] == Level.ERROR.value)) if table == _FINDINGS else []
    return (
        sort_naturally(spans, "sekolah")
        .with_columns(
            pl.col("sekolah").cast(pl.String),
            galat=pl.col("sekolah").is_in(faulty),
            awal=pl.col("banyak").cum_sum() - pl.col("banyak"),
            tabel=pl.lit(table),
            berkas=pl.lit(path.name),
        )
        .sort("pertama")
    )

"""A delivery's files → typed rows and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from threading import Lock
from zoneinfo import ZoneInfo

import polars as pl

from statujian.domain.findings import Level, Rule, gather
from statujian.domain.kinds import Kind, Source
from statujian.domain.rows import SCHEMAS, Chunk
from statujian.domain.spellings import distinct
from statujian.parallel import overlapped
from statujian.reading import attendance, opening, scores, temperature
from statujian.reading.batches import Batch, Context, Summary, Survey
from statujian.reading.headers import Headers
from statujian.reading.sheets import Notes, Piece
from statujian.settings import Settings

NO_SCORES = Rule(
    "berkas_kosong",
    Level.ERROR,
    "Berkas ini tidak berisi satu pun nilai. Isi, atau keluarkan dari folder.",
    "This file has no scores. Fill it in, or take it out of the folder.",
)
NO_ROWS = Rule(
    "berkas_tanpa_baris",
    Level.WARNING,
    "Berkas ini tidak berisi satu pun catatan.",
    "This file has no records.",
)

CHUNK_ROWS = 500_000

_TYPED = {Kind.SCORES: scores.typed, Kind.ATTENDANCE: attendance.typed, Kind.TEMPERATURE: temperature.typed}
_BYTES_PER_ROW = 64
_COLUMNS_PER_ROW = 8


def read(sources: Sequence[Source], day: date, settings: Settings, zone: ZoneInfo) -> Iterator[Chunk]:
    """Reads kind by kind, each in the order of its files. Bad content gives findings, never an exception."""
    context = Context(day, settings, zone)
    readers = {
        kind: _Reader(files, Headers(kind, settings), context)
        for kind in Kind
        if (files := [source for source in sources if source.kind is kind])
    }
    parts = (part for reader in readers.values() for part in reader.parts())
    for part, rows in overlapped(lambda part: (part, _typed(part.batch)), parts):
        yield readers[part.batch.kind].chunk(part, rows)


@dataclass(frozen=True)
class _Part:
    """A chunk while it is still text. Parts are cut in order, but nothing else ties one to the next."""

    batch: Batch
    about_files: list[pl.DataFrame]
    is_last: bool


def _typed(batch: Batch) -> pl.DataFrame:
    schema = SCHEMAS[batch.kind]
    return _TYPED[batch.kind](batch).select(schema.names()).cast(schema) if batch.rows.height else schema.to_frame()


class _Reader:
    def __init__(self, sources: Sequence[Source], headers: Headers, context: Context) -> None:
        self._sources = sources
        self._kind = headers.kind
        self._headers = headers
        self._context = context
        self._notes = Notes()
        self._accounted_for: set[str] = set()
        self._said = gather([])

    def parts(self) -> Iterator[_Part]:
        """Small files share a part. A file that fills one alone is spread over parts of its own."""
        waiting: list[Piece] = []
        weight = 0
        for source in self._sources:
            survey = self._survey(source)
            is_large = False
            for pieces, own_weight, is_last in self._portions(source, self._notes):
                is_large |= not is_last
                if waiting and (is_large or weight + own_weight > CHUNK_ROWS):
                    yield self._part(waiting)
                    waiting, weight = [], 0
                if is_large:
                    yield self._part(pieces, survey)
                else:
                    waiting += pieces
                    weight += own_weight
        yield self._part(waiting, is_last=True)

    def chunk(self, part: _Part, rows: pl.DataFrame) -> Chunk:
        """Call it on the parts in order."""
        batch = part.batch
        found, has_line = gather(batch.findings), pl.col("baris").is_not_null()
        notes = self._not_yet_said(gather([*batch.notes.drain(), found.filter(~has_line)]), batch)
        findings = gather([*part.about_files, notes, found.filter(has_line)])
        errors = findings.filter(tingkat=Level.ERROR.value)
        self._accounted_for.update(distinct(rows["berkas"]), errors["berkas"].unique())
        if self._kind is Kind.TEMPERATURE:
            self._accounted_for.update(findings["berkas"].unique())
            findings = findings.with_columns(tingkat=pl.lit(Level.WARNING.value))
        findings = findings.unique(keep="first", maintain_order=True)  # a leger repeats a pupil for each subject
        findings = findings.sort("berkas", "lembar", "baris", maintain_order=True)
        return Chunk(self._kind, rows, gather([findings, *self._flag_empty_files()]) if part.is_last else findings)

    def _part(self, pieces: Sequence[Piece], survey: Survey | None = None, *, is_last: bool = False) -> _Part:
        return _Part(Batch(pieces, self._headers, self._context, survey), list(self._notes.drain()), is_last)

    def _portions(self, source: Source, notes: Notes) -> Iterator[tuple[list[Piece], int, bool]]:
        """A file's pieces by the chunk, with their weight in rows and whether the file ends there."""
        pieces: list[Piece] = []
        weight = 0
        for piece in opening.pieces(source, self._headers, notes):
            if weight >= CHUNK_ROWS:
                yield pieces, weight, False
                pieces, weight = [], 0
            pieces.append(piece)
            layout = piece.sheet.head.layout
            rows = piece.height * max(len(layout.values), len(layout.headers) // _COLUMNS_PER_ROW)
            weight += max(rows, len(piece.content) // _BYTES_PER_ROW)
        yield pieces, weight, True

    def _survey(self, source: Source) -> Survey:
        lock = Lock()  # parts ask at the same time, and the file is to be read once

        @cache
        def summarised(summary: Summary) -> pl.DataFrame:
            batches = (Batch(pieces, self._headers, self._context) for pieces, *_ in self._portions(source, Notes()))
            return pl.concat(summary(batch) for batch in batches if batch.rows.height)

        def survey(summary: Summary) -> pl.DataFrame:
            with lock:
                return summarised(summary)

        return survey

    def _flag_empty_files(self) -> Iterator[pl.DataFrame]:
        notes = Notes()
        for source in self._sources:
            if source.name not in self._accounted_for:
                notes.add(NO_SCORES if self._kind is Kind.SCORES else NO_ROWS, source)
        return notes.drain()

    def _not_yet_said(self, findings: pl.DataFrame, batch: Batch) -> pl.DataFrame:
        """Each chunk of a large file makes the same notes about the whole file, its header and its titles."""
        if not batch.is_partial:
            return findings
        fresh = findings.join(self._said, on=findings.columns, how="anti", nulls_equal=True, maintain_order="left")
        self._said = gather([self._said, fresh])
        return fresh

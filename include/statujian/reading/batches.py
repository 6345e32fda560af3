"""Many files' pieces → one long table of text, with a row for each score, status or temperature."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

import polars as pl

from statujian.domain.findings import Level, Rule
from statujian.domain.kinds import Kind
from statujian.reading import text
from statujian.reading.columns import reshape
from statujian.reading.headers import Headers
from statujian.reading.layout import Layout, row_of
from statujian.reading.sections import Sections
from statujian.reading.sheets import SKIPPED_ROW, SPARE_COLUMNS, Notes, Piece, cell_names
from statujian.reading.sifting import CELLS, inner_headings, odd_rows, sift, without_runs_of_blanks
from statujian.reading.titles import facts_in
from statujian.settings import Settings

REPEATED_HEADER = Rule(
    "judul_berulang",
    Level.WARNING,
    "Judul kolom muncul lagi di sini. Baris di bawahnya dibaca menurut judul ini.",
    "The header stands here again. The rows below it were read by this header.",
)


@dataclass(frozen=True)
class Context:
    day: date
    settings: Settings
    zone: ZoneInfo


Summary = Callable[["Batch"], pl.DataFrame]
Survey = Callable[[Summary], pl.DataFrame]


class Batch:
    """Batches are made in the order of their pieces, since a title or a header holds for those after it.

    The rest of the work, from `rows` on, may be done on several at once.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        headers: Headers,
        context: Context,
        survey: Survey | None = None,
    ) -> None:
        self.kind: Kind = headers.kind
        self.context = context
        self.notes = Notes()
        self.findings: list[pl.DataFrame] = []
        self._headers = headers
        self._survey = survey
        self.is_partial = survey is not None
        self._sheets = list(dict.fromkeys(piece.sheet for piece in pieces))
        self.sections = Sections(self._sheets)
        self._repeated_headers: list[pl.DataFrame] = []

        tables = [table for layout, grid in self._grids(pieces) for table in self._tables(layout, grid)]
        sifted = [(layout, sift(grid, odd, layout, self.kind)) for layout, grid, odd in tables]
        for _, each in sifted:
            self._read_titles(each.skipped)
        self.sections.close()
        for lines in self._repeated_headers:
            self.flag(REPEATED_HEADER, self.sections.placed(lines))
        for _, each in sifted:
            content = pl.concat_str(CELLS, separator=" | ", ignore_nulls=True)
            self.flag(SKIPPED_ROW, self.sections.placed(each.skipped), isi=content)
        self._kept = [(layout, each.rows) for layout, each in sifted]
        self._rows: pl.DataFrame | None = None

    @property
    def rows(self) -> pl.DataFrame:
        """It has `bagian` (its section), the origin, the contract's columns as text, and each value as `isi`.

        `kolom` is the header above the value, and `lebar` says whether that header is a subject or a day.
        """
        if self._rows is None:  # in Python 3.11, a cached_property would make all batches wait for one lock
            long = [
                reshape(self.sections.placed(grid), layout, self.kind, self.findings) for layout, grid in self._kept
            ]
            self._rows = long[0] if len(long) == 1 else self._in_file_order(long)
        return self._rows

    def flag(self, rule: Rule, rows: pl.DataFrame, **cells: pl.Expr | str | None) -> None:
        if not rows.is_empty():
            self.findings.append(rule.flag(rows, **cells))

    def whole_files(self, summary: Summary) -> pl.DataFrame:
        """`summary` of the files in this batch. A file too large for one batch is read once more for it."""
        return self._survey(summary) if self._survey else summary(self)

    def _grids(self, pieces: Sequence[Piece]) -> Iterator[tuple[Layout, pl.DataFrame]]:
        """The cells of all pieces that share a layout, with `tabel`, which so far is the sheet, and `baris`."""
        numbers = {sheet: number for number, sheet in enumerate(self._sheets)}
        groups: dict[tuple[Layout, str], list[Piece]] = defaultdict(list)
        for piece in pieces:
            if piece.height and not piece.sheet.layout.faults:
                groups[piece.sheet.layout, piece.sheet.delimiter].append(piece)
        for (layout, delimiter), group in groups.items():
            width, lines = len(layout.headers), None
            if delimiter:
                grid, lines = text.cells(group, width)
            else:
                frames = [piece.content for piece in group if isinstance(piece.content, pl.DataFrame)]
                grid = pl.concat([_narrowed(frame, width + SPARE_COLUMNS) for frame in frames], how="diagonal")
            spans = pl.DataFrame(
                [(numbers[piece.sheet], piece.line, piece.line + piece.height) for piece in group],
                dict.fromkeys(("lembar_ke", "start", "end"), pl.UInt32),
                orient="row",
            )
            origin = spans.select("lembar_ke", baris=pl.int_ranges("start", "end", dtype=pl.UInt32)).explode("baris")
            origin = origin if lines is None else origin[lines]
            yield layout, grid.hstack(origin).with_columns(tabel="lembar_ke", headed=False, commas=delimiter == ",")

    def _tables(self, layout: Layout, grid: pl.DataFrame) -> Iterator[tuple[Layout, pl.DataFrame, pl.Series]]:
        """Splits a grid where a header stands further down."""
        grid = _widened(grid, layout)
        odd = odd_rows(grid, layout, self.kind)
        if len(odd):
            grid = without_runs_of_blanks(grid)
            odd = odd_rows(grid, layout, self.kind)
        headings = inner_headings(grid, odd, layout, self._headers) if len(odd) else {}
        if not headings:
            yield layout, grid, odd
            return
        places = [place for found in headings.values() for place in found]
        starts = grid["lembar_ke"].diff().fill_null(0).cast(pl.Boolean).scatter(places, True)
        grid = grid.with_columns(tabel=starts.cum_sum())
        self._repeated_headers.append(grid.select("lembar_ke", "baris")[places])
        tables: dict[Layout, list[int]] = defaultdict(list)
        for heading, found in headings.items():
            tables[heading.layout] += grid["tabel"].gather(found).to_list()
            if any(each.layout is not layout for each in headings):
                for number, line in grid.select("lembar_ke", "baris")[found].iter_rows():
                    self.sections.open(number, line, layout=heading.layout)
                    self.notes.add_faults(heading.layout, self._sheets[number], line)
        inner = [table for found in tables.values() for table in found]
        tables[layout] += set(range(grid["tabel"][-1] + 1)).difference(inner)
        header_rows = [
            at + step for heading, found in headings.items() for step in range(heading.height) for at in found
        ]
        grid = grid.with_columns(headed=(pl.col("tabel") + 1).is_in(inner))
        grid = grid.filter(pl.repeat(True, grid.height, eager=True).scatter(header_rows, False))
        for each, found in tables.items():
            if not each.faults:
                part = _widened(grid if len(tables) == 1 else grid.filter(pl.col("tabel").is_in(found)), each)
                yield each, part, odd_rows(part, each, self.kind)

    def _read_titles(self, skipped: pl.DataFrame) -> None:
        if skipped.is_empty():
            return
        for *cells, numbers, lines in skipped.group_by(CELLS).agg("lembar_ke", "baris").iter_rows():
            if facts := facts_in(row_of(tuple(cells))):
                for number, line in zip(numbers, lines, strict=True):
                    self.sections.open(number, line, facts=facts)

    def _in_file_order(self, long: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(long).sort("bagian", "baris", maintain_order=True) if long else pl.DataFrame()


def _widened(grid: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    return grid.with_columns(
        pl.lit(None, pl.String).alias(name) for name in cell_names(len(layout.headers)) if name not in grid
    )


def _narrowed(grid: pl.DataFrame, width: int) -> pl.DataFrame:
    """Of the cells past `width` columns, the first filled one is kept."""
    names = grid.columns
    return grid if len(names) <= width else grid.select(*names[: width - 1], pl.coalesce(names[width - 1 :]))

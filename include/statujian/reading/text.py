"""Delimited text: its header's line and delimiter, then its cells with their true line numbers."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import polars as pl

from statujian.domain.kinds import Source
from statujian.reading import limits
from statujian.reading.headers import Headers
from statujian.reading.layout import Row, row_of
from statujian.reading.lines import Lines, as_series, escaped, well_quoted
from statujian.reading.sheets import SPARE_COLUMNS, Piece, RefusedError, Sheet, cell_names, find_head

DELIMITERS = ",;\t|"
BLOCK = 1 << 20

_TOP = 1 << 16
_CELLS_PER_BLOCK = 16_000_000
_LONG_GAP = re.compile(rb"(?<=\n\n)(\n{50,})")
_QUOTED = r'"(?:[^"]|"")*"'


def pieces(source: Source, headers: Headers) -> Iterator[Piece]:
    if source.path.stat().st_size > limits.TEXT_BYTES:
        raise RefusedError(limits.TOO_LARGE, limits.TEXT_BYTES // limits.MEGABYTE)
    with source.path.open("rb") as file:
        lines = Lines(file)
        block = lines.read(min(BLOCK, _TOP)).removeprefix(codecs.BOM_UTF8)
        if declared := re.match(rb'(?i)"?sep=.?"?[,; \t]*(?=\n)', block):
            block = block[declared.end() :]
        delimiter = _delimiter(block, headers)
        if not (head := find_head(_numbered(block, delimiter), headers)):
            return
        sheet = Sheet(source, None, head, delimiter)
        width, line = len(head.layout.headers), head.last_line + 1
        block = block.split(b"\n", head.last_line)[-1]
        while True:
            height = block.count(b"\n")
            # Each empty line would cost a whole row of cells, and the first of a run is enough to show the gap.
            parts = _LONG_GAP.split(block) if len(block) < height * width else [block]
            for rows, gap in zip_longest(parts[::2], parts[1::2], fillvalue=b""):
                filled = rows.count(b"\n") if len(parts) > 1 else height
                yield Piece(sheet, line, filled, well_quoted(rows, delimiter, width))
                line += filled + len(gap)
            if head.layout.faults or not (block := lines.read(min(BLOCK, _CELLS_PER_BLOCK // width))):
                return


def cells(group: Sequence[Piece], width: int) -> tuple[pl.DataFrame, pl.Series | None]:
    """Parses pieces that share a delimiter in one call.

    Where a cell holds a line break, it also gives the line that each row starts on, counted from 0 through the group.
    """
    delimiter = group[0].sheet.delimiter
    text = b"".join(piece.content for piece in group if isinstance(piece.content, bytes))
    padded = text.count(delimiter.encode(), 0, text.find(b"\n")) + 1  # Excel pads each row with empty cells
    try:
        grid = _parse(text, delimiter, min(max(width, padded), width + SPARE_COLUMNS))
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        grid = _parse_ragged(text, delimiter, width)
    if grid.height == sum(piece.height for piece in group):
        return grid, None
    heights = _rows(text).str.count_matches("\n", literal=True)
    return grid, heights.cum_sum() - heights


def _delimiter(block: bytes, headers: Headers) -> str:
    """Tries the delimiters on each line, until one yields the known headers."""
    best, delimiter = (0, 0), DELIMITERS[0]
    for line in islice(io.BytesIO(block), limits.TITLE_ROWS + 1):
        for mark in filter(line.decode().__contains__, DELIMITERS):
            for _, row in _numbered(line, mark):
                if (merit := (headers.is_header(row) * len(row), headers.likeness(row))) > best:
                    best, delimiter = merit, mark
        if best[0]:
            break
    return delimiter


def _numbered(block: bytes, delimiter: str) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(map(bytes.decode, io.BytesIO(block)), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row_of(tuple(row))
    except csv.Error:  # a quote that never closes
        return


def _parse(text: bytes, delimiter: str, width: int, *, truncate: bool = False) -> pl.DataFrame:
    return pl.read_csv(
        text,
        has_header=False,
        separator=delimiter,
        schema=dict.fromkeys(cell_names(width), pl.String),
        missing_columns="insert",
        extra_columns="ignore" if truncate else "raise",
        truncate_ragged_lines=truncate,
        raise_if_empty=False,
    ).rechunk()


def _parse_ragged(text: bytes, delimiter: str, width: int) -> pl.DataFrame:
    """Parses the rows that are longer than the header apart, so that one of them does not widen all.

    Of the cells past the spare columns, the first filled one is kept.
    """
    mark, most = escaped(delimiter), width + SPARE_COLUMNS
    grid, rows = _parse(text, delimiter, width, truncate=True), _rows(text)
    unquoted = rows.str.replace_all(_QUOTED, "x") if b'"' in text else rows
    widths = unquoted.str.strip_chars_end(delimiter + " \n").str.count_matches(delimiter, literal=True) + 1
    places = (widths > width).arg_true()
    if places.is_empty():
        return grid
    long, widest = rows.gather(places), widths.to_frame().max().item()
    if widest > most:
        long = long.str.replace(rf'\A((?:(?:{_QUOTED}|[^"{mark}]*){mark}){{{most - 1}}})[{mark} ]+', "$1")
    beyond = _parse(long.str.join().item().encode(), delimiter, min(widest, most), truncate=True)[:, width:]
    return grid.with_columns(
        pl.lit(None, pl.String).alias(column.name)
        if column.null_count() == len(column)
        else column.clear(grid.height).scatter(places, column)
        for column in beyond
    )


def _rows(text: bytes) -> pl.Series:
    if b'"' not in text:
        return as_series(text).str.split("\n", inclusive=True).explode()
    return as_series(text).str.extract_all(r'(?:[^"\n]|"[^"]*")*\n').explode()

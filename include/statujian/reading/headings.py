"""The rows around a header, which may be a part of it: column numbers, a grid's days, or its other half."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from statujian.domain.findings import Level, Rule
from statujian.domain.kinds import Kind
from statujian.reading.cells import NUMBER
from statujian.reading.headers import Headers
from statujian.reading.layout import (
    DOUBLED_COLUMN,
    KEY,
    Fault,
    Layout,
    Row,
    cell_at,
    day_number,
)
from statujian.reading.vocabulary import (
    MONTHS,
)

STACKED_HEADER = Rule(
    "judul_bertingkat",
    Level.ERROR,
    "Judul kolom bertingkat, lebih dari satu baris. Jadikan satu baris tanpa sel gabungan, "
    "atau pakai templat dari `statujian template`.",
    "The headers are stacked in more than one row. Make them one row without merged cells, "
    "or use the template from `statujian template`.",
)

NUMBERED_MEETINGS = Rule(
    "kolom_pertemuan",
    Level.ERROR,
    "Kolom tabel ini menomori pertemuan, bukan tanggal. Ganti tiap nomor dengan tanggalnya, seperti 4 Nov 2026.",
    "This grid's columns number meetings, not days. Replace each number with its date, such as 4 Nov 2026.",
)

ROWS_BELOW = 3

_STACKED = Layout((), {}, faults=(Fault(STACKED_HEADER),))
_OF_MEETINGS = Layout((), {}, faults=(Fault(NUMBERED_MEETINGS),))
_MEETINGS = re.compile(r"(?i)\W*(?:(?:pertemuan|tatap muka|sesi|meetings?|sessions?)( ke)?|(?:minggu|pekan|jam) ke)\W*")


@dataclass(frozen=True)
class Heading:
    layout: Layout
    height: int = 1
    """How many rows it takes, with those that only explain it."""
    days_at: int = 0
    """Which of them holds a grid's days."""


def read_heading(headers: Headers, above: Row, row: Row, below: Sequence[Row]) -> Heading:
    if _numbers_meetings(headers, above, row) or (below and _numbers_meetings(headers, row, below[0])):
        return Heading(_OF_MEETINGS)
    layout = headers.layout(row)
    return Heading(_STACKED) if _is_lower_half(headers, above, layout) else _with_rows_below(headers, layout, below)


def _with_rows_below(headers: Headers, layout: Layout, below: Sequence[Row]) -> Heading:
    height, days_at = 1, 0
    for step, under in enumerate(below, 1):
        if not any(under):
            continue
        if layout.has(DOUBLED_COLUMN) and headers.is_header(under):
            return Heading(_STACKED)
        names_a_pupil = any(cell_at(under, layout.columns.get(name)) for name in (KEY[headers.kind], "nama"))
        if not names_a_pupil and (grid := _with_days(headers, layout, under)):
            layout, days_at = grid, step
        elif not _numbers_the_columns(under, layout):
            if names_a_pupil:
                break
            if not _names_the_weekdays(under, layout):
                if height == 1 and _is_upper_half(layout, under):
                    return Heading(_STACKED)
                break
        height = step + 1
    return Heading(layout, height, days_at)


def _with_days(headers: Headers, layout: Layout, under: Row) -> Layout | None:
    """A grid whose days stand in a row of their own, under one cell that says `Tanggal` or names the month."""
    days = [place for place, cell in enumerate(under) if day_number(cell)]
    if headers.kind is not Kind.ATTENDANCE or layout.wide or len(days) < 2:
        return None
    over = re.findall(r"[a-z]+", " ".join(cell_at(layout.headers, place) for place in days).lower())
    if not {"tanggal", "tgl", "date", "bulan", *MONTHS}.intersection(over):
        return None
    width = max(len(layout.headers), len(under))
    return headers.layout(tuple(cell_at(under, place) or cell_at(layout.headers, place) for place in range(width)))


def _numbers_meetings(headers: Headers, upper: Row, lower: Row) -> bool:
    """`Pertemuan ke-` over `1 2 3`, which would pass for the first days of a month."""
    starts = [place for place, cell in enumerate(upper) if _MEETINGS.fullmatch(cell)]
    is_a_count = (lower[at : at + 2] == ("1", "2") and not cell_at(upper, at + 1) for at in starts)
    return headers.kind is Kind.ATTENDANCE and any(is_a_count)


def _is_lower_half(headers: Headers, above: Row, layout: Layout) -> bool:
    """Whether the row above tells columns apart, or names those that the header leaves unnamed."""
    if sum(map(bool, above)) < 2 or any(":" in cell for cell in above):
        return False
    unnamed = [place for place, cell in enumerate(above) if cell and not cell_at(layout.headers, place)]
    return layout.has(DOUBLED_COLUMN) or any(
        headers.meaning(above[place]) or (layout.wide and place in layout.values) for place in unnamed
    )


def _numbers_the_columns(row: Row, layout: Layout) -> bool:
    """`1 2 3 4` under the headers, as official forms have it. A pupil's name is no number."""
    if not ("nama" in layout.columns or "".join(row).startswith("(")) or len(row) < 3:
        return False
    numbers = [cell.strip("()-") for cell in row if cell]
    return len(numbers) > 2 and numbers == [str(number) for number in range(1, len(numbers) + 1)]


def _names_the_weekdays(row: Row, layout: Layout) -> bool:
    """`S S R K J` under a grid's days."""
    initials = [cell[0].upper() for place in layout.values if (cell := cell_at(row, place))]
    is_grid = layout.wide and all(day_number(layout.headers[place]) for place in layout.values)
    return is_grid and len(initials) > 1 and set(initials) <= set("SRKJMATWF") and not any(row[: layout.values[0]])


def _is_upper_half(layout: Layout, under: Row) -> bool:
    """Whether a row that names no pupil splits the header's columns, and is no row of units."""
    split = [place for place in range(1, len(under)) if under[place] and under[place - 1]]
    split = [place for place in split if not cell_at(layout.headers, place)]
    if not layout.wide and not layout.faults:
        return layout.values[0] + 1 in split
    places = range(len(under)) if layout.has(DOUBLED_COLUMN) else layout.values
    words = {cell for place, cell in enumerate(under) if place in places and re.search(r"[^\W\d]", cell)}
    return bool(split) or (len(words) > 1 and not any(re.fullmatch(NUMBER, cell) for cell in under))

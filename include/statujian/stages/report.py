"""Reports that are made on request, from what is published. They change nothing in the archive."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from statujian.domain.tables import Table
from statujian.errors import DataError, UsageError
from statujian.language import Text
from statujian.reports.concerns import Concern, concerns_of, held_schools
from statujian.reports.content import DayReport
from statujian.reports.csv import write_csv
from statujian.reports.day_book import write_day_book
from statujian.reports.day_page import write_day_page
from statujian.reports.names import BOOK_FILE, PAGE_FILE, PUPILS_FILE, SCHOOL_TABLES
from statujian.reports.trend import find_school
from statujian.reports.words import Words
from statujian.stages.status import EXPLANATIONS, Reason, status_of
from statujian.storage.folder import Day, Delivery
from statujian.storage.tables import scan

OVERTAKEN = Text(
    "{day}: yang dipakai masih kiriman ke-{number}", "{day}: these are still the results of delivery {number}"
)


def write_report(report: DayReport, folder: Path, also: Sequence[Concern] = ()) -> None:
    concerns = [*also, *concerns_of(report)]
    folder.mkdir(parents=True, exist_ok=True)
    write_day_page(report, concerns, folder / PAGE_FILE)
    write_day_book(report, concerns, folder / BOOK_FILE)


def write_pupils(delivery: Delivery, path: Path) -> None:
    write_csv(scan(delivery, Table.RANKED), path)


def school_report(delivery: Delivery, school: str, folder: Path, also: Sequence[Concern] = ()) -> None:
    """Writes `SCHOOL_FILES` of a publication, with nothing of any other school in them."""
    if not (found := find_school(delivery, school)):
        raise unknown_school(school, [known.name for known in delivery.verdict.schools], str(delivery.day))
    report = DayReport(delivery, found)
    write_report(report, folder, also)
    for table in SCHOOL_TABLES:
        write_csv(report.scan(table), folder / f"{table}.csv")


def day_report(day: Day, school: str | None, folder: Path) -> list[Concern]:
    """Writes a day's report with today's trend, and gives what is held in it or out of date."""
    if not (publication := day.publication()):
        raise DataError(f"Nothing of {day} is published. See: statujian status")
    words = Words(publication.settings.language)
    stale = overtaken(publication, status_of(day, day.folder.settings()).reason, words)
    if school is None:
        write_report(DayReport.of_whole(publication), folder, stale)
        write_pupils(publication, folder / PUPILS_FILE)
        return [*stale, *held_schools(publication.verdict.schools, words)]
    school_report(publication, school, folder, stale)
    return [*stale, *held_schools(list(filter(None, [find_school(publication, school)])), words)]


def overtaken(publication: Delivery, reason: Reason, words: Words) -> list[Concern]:
    if reason in (Reason.CURRENT, Reason.SOME_HELD):
        return []
    title = words(OVERTAKEN, day=words.date(publication.day.date), number=publication.number)
    return [Concern("error", title, words(EXPLANATIONS[reason]))]


def unknown_school(name: str, known: list[str], period: str) -> UsageError:
    near = get_close_matches(name, known)
    return UsageError(
        f"No school is named {name!r} in {period}." + (f" The nearest: {', '.join(near)}." if near else "")
    )

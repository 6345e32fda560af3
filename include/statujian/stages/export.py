"""Stage three: turn a processed delivery into files for people, and publish them. It restates no figure."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from statujian.domain.disclosure import public_figures
from statujian.domain.tables import SUMMARIES, Table
from statujian.errors import SupersededError
from statujian.reports.content import DayReport
from statujian.reports.csv import write_csv
from statujian.reports.names import PUBLIC_FILE, PUPILS_FILE
from statujian.reports.overview import OVERVIEW_FILE, write_overview
from statujian.stages import database
from statujian.stages.process import require_passed
from statujian.stages.report import write_pupils, write_report
from statujian.stages.step import newest, step
from statujian.storage.atomic import Original, mirror, new_folder
from statujian.storage.folder import Day, Delivery
from statujian.storage.tables import scan

log = logging.getLogger(__name__)


def compose(day: Day) -> int:
    """Writes the publication of the day's newest delivery, still unseen, and gives its number."""
    with step(day, "susun_ringkasan"):
        delivery = newest(day)
        if delivery.checked.exists():
            require_passed(delivery)
        if not delivery.aggregated.exists():
            raise SupersededError(
                f"Delivery {delivery.number} of {day} is not processed yet: run dag_olah_nilai first."
            )
        if not delivery.composed.exists():
            with new_folder(delivery.composed) as draft:
                _write_files(delivery, draft)
    return delivery.number


def publish(day: Day, number: int) -> None:
    with step(day, "ekspor_ringkasan"):
        delivery = newest(day, number)
        # The list of pupils is six times the size of its tables, so it is made from those and not archived.
        pupils: dict[str, Original] = {PUPILS_FILE: partial(write_pupils, delivery)}
        # The overview goes last: once it names this delivery, every file beside it is of this delivery.
        files = sorted(delivery.composed.iterdir(), key=lambda file: file.name == OVERVIEW_FILE)
        day.update_state(published=number)
        mirror(pupils | {file.name: file for file in files}, day.exported)
        day.update_state(mirrored=number, failure=None)
    log.info("Published delivery %d of %s in %s", number, day, day.exported)
    database.load(day)


def _write_files(delivery: Delivery, draft: Path) -> None:
    log.info("Writing the tables, the report and the workbook")
    with ThreadPoolExecutor(1) as pool:
        tables = pool.submit(_write_tables, delivery, draft)  # Polars works while Python lays out the report
        write_report(DayReport.of_whole(delivery), draft)
        tables.result()


def _write_tables(delivery: Delivery, draft: Path) -> None:
    for table in SUMMARIES:
        write_csv(scan(delivery, table), draft / f"{table}.csv")
    overall, schools = (scan(delivery, table).collect() for table in (Table.OVERALL, Table.BY_SCHOOL))
    classes = (scan(delivery, Table.BY_CLASS, [batch]).collect() for batch in range(delivery.verdict.batches))
    public = public_figures(overall, schools, classes, delivery.settings.report.smallest_public_group)
    write_csv(public.lazy(), draft / PUBLIC_FILE)
    write_overview(delivery, draft / OVERVIEW_FILE)

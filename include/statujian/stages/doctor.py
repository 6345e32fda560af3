"""Looks the installation over, and says what to do about each fault. It changes no school data."""

import filecmp
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import polars as pl

from statujian.domain.tables import Table
from statujian.environment import Environment
from statujian.errors import DataError, StatujianError, UsageError
from statujian.lake import drop, snapshot
from statujian.lake.layout import COMPACTED, SET_ASIDE, Partition
from statujian.lake.store import Lake
from statujian.lake.variables import Switch
from statujian.reports.csv import is_csv_of
from statujian.reports.names import PUPILS_FILE
from statujian.stages import database
from statujian.storage.erasure import half_erased
from statujian.storage.folder import DataFolder, Day, Delivery
from statujian.storage.handins import HandIns
from statujian.storage.inbox import digest_of
from statujian.storage.tables import part_files, scan, scan_parquet
from statujian.storage.warehouse import DatabaseError, Edition
from statujian.storage.watch import Stage, Watch

GIGABYTE = 10**9
LOW_SPACE = 2 * GIGABYTE
NO_SPACE = GIGABYTE // 5
LATE_EVENT_SECONDS = 3600

RESTORE = "Restore it from a backup."


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Symptom:
    health: Health
    text: str
    cure: str = ""


fine = partial(Symptom, Health.OK)
warning = partial(Symptom, Health.WARNING)
fault = partial(Symptom, Health.FAULT)

Check = Callable[[], Iterator[Symptom]]


def examine(folder: DataFolder, *, quick: bool = False) -> Iterator[tuple[str, list[Symptom]]]:
    """Each area with what was found in it. `quick` leaves out reading every stored byte."""
    checks: dict[str, Check] = {
        "folders": partial(_folders, folder),
        "disk": partial(_disk, folder),
        "settings": partial(_settings, folder),
        "database": partial(_database, folder),
        "airflow": partial(_airflow, folder),
        "lake": partial(_lake, folder, quick=quick),
        "archive": partial(_archive, folder, quick=quick),
    }
    for area, check in checks.items():
        symptoms = list(_surviving(check))
        yield area, [symptom for symptom in symptoms if symptom.health is not Health.OK] or symptoms


def _surviving(check: Check) -> Iterator[Symptom]:
    """What stops one check is a finding, and the others go on."""
    try:
        yield from check()
    except StatujianError as error:
        yield fault(str(error))
    except DatabaseError as error:
        yield fault(
            str(error), "Run `docker compose up -d`, or check STATUJIAN_DATABASE_URL. Files are still published."
        )
    except OSError as error:
        yield fault(str(error), RESTORE if isinstance(error, FileNotFoundError) else "Check its rights and the disk.")


def _folders(folder: DataFolder) -> Iterator[Symptom]:
    if not folder.root.is_dir():
        yield fault(f"There is no data folder at {folder.root}.", "Name yours with --data or STATUJIAN_DATA.")
        return
    if not folder.inboxes.is_dir():
        yield warning(f"{folder.inboxes} is missing.", "Make it, with a folder such as 2026-11-04 for each day.")
    written = [path for day in folder.days() for path in (day.archive, day.ingested, day.processed, day.exported)]
    for path in sorted({folder.root, folder.inboxes, *written, *(path.parent for path in written)}):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
            yield fault(f"{path} cannot be written.", f"Give it to the owner of {folder.root}, and run as that user.")
    for name in folder.misplaced():
        yield warning(f"{folder.inboxes / name} is not read.", "Move it into its day's folder, such as 2026-11-04.")
    for day in half_erased(folder):
        yield fault(f"Forgetting {day} was interrupted.", f"Run `statujian forget {day}` again.")
    yield fine(f"{folder.root} can be written.")


def _disk(folder: DataFolder) -> Iterator[Symptom]:
    if folder.root.is_dir():
        free = shutil.disk_usage(folder.root).free
        text = f"{free / GIGABYTE:.1f} GB are free."
        cure = "Move backups off this disk, or remove old days with `statujian forget`."
        yield fine(text) if free >= LOW_SPACE else (warning if free >= NO_SPACE else fault)(text, cure)


def _settings(folder: DataFolder) -> Iterator[Symptom]:
    try:
        settings, environment = folder.settings(), Environment.load()
    except UsageError as error:
        yield fault(str(error), "Correct it. No day is processed until then.")
    else:
        source = folder.settings_file if folder.settings_file.exists() else "the defaults"
        yield fine(
            f"KKM {settings.scores.kkm}, from {source}. Today is {environment.today()} in {environment.timezone}."
        )


def _database(folder: DataFolder) -> Iterator[Symptom]:
    if not database.is_configured():
        yield fine("None is configured here. To check the stack's, run `scripts/statujian doctor`.")
        return
    with database.connected() as warehouse:
        stored = warehouse.editions()

    def compare(day: Day) -> Iterator[Symptom]:
        ours, theirs = Edition.of(p) if (p := day.publication()) else None, stored.get(day.date)
        if ours and ours.follows(theirs):
            yield warning(f"It lacks delivery {ours.number} of {day}.", "Run `statujian database sync`.")
        elif theirs and ours != theirs:
            yield fault(
                f"It has delivery {theirs.number} of {day}, which the data folder has not published.",
                "If this data folder is the right one, run `statujian database rebuild`.",
            )

    for when in sorted({*stored, *(day.date for day in folder.days())}):
        yield from _surviving(partial(compare, folder.day(when)))
    yield fine(f"It has all {len(stored)} published day(s).")


def _airflow(folder: DataFolder) -> Iterator[Symptom]:
    """The watcher asks Airflow and writes down the answer, so this needs no login."""
    if not (watch := Watch.of(folder)):
        yield warning(
            "No watcher has worked on this folder, so a day is processed only by `statujian run`.",
            "To have that done by itself, run `docker compose up -d`.",
        )
    elif watch.is_silent:
        yield fault(
            f"The watcher has been silent since {watch.written_at:%Y-%m-%d %H:%M} UTC, so new files wait.",
            "Run `docker compose up -d`, and see `docker compose logs watcher`.",
        )
    else:
        for part in watch.down:
            if part in list(Stage):
                yield fault(f"Airflow cannot load {part}.", "See the import error on Airflow's home page.")
            else:
                yield fault(f"{part} is down.", f"Run `docker compose up -d`, and see `docker compose logs {part}`.")
        for dag in watch.paused:
            yield fault(f"{dag} is paused, so new files wait.", "Switch it on in Airflow's list of DAGs.")
        for failure in watch.alert_faults:
            yield warning(f"An alert could not be sent: {failure}", "Check the settings for alerts in .env.")
        yield fine("Every component answers, and no DAG is paused.")


def _lake(folder: DataFolder, *, quick: bool) -> Iterator[Symptom]:
    waiting = []
    for dropped in drop.waiting(folder.drop):
        with suppress(FileNotFoundError):  # it has just been collected
            waiting.append(dropped.stat().st_ctime)
    if not Switch.load().events:
        if waiting:
            yield warning(f"{len(waiting)} event(s) in {folder.drop} are not read.", "Set STATUJIAN_EVENTS=1 in .env.")
        yield fine("Events are switched off here.")
        return
    if late := sum(time.time() - saved_at > LATE_EVENT_SECONDS for saved_at in waiting):
        yield warning(
            f"{late} event(s) have waited in {folder.drop} for over an hour.", "See that dag_kumpul_peristiwa runs."
        )
    lake = Lake.of(folder)
    try:
        files, set_aside = lake.list(COMPACTED, ".parquet"), lake.list(SET_ASIDE, ".json")
    except OSError as error:
        yield fault(str(error), "Run `docker compose up -d`, or check STATUJIAN_LAKE. No day is processed until then.")
        return
    for file in () if quick else files:
        try:
            if partition := Partition.holding(file.path):
                snapshot.read_file(lake, file.path, partition)
        except DataError as error:
            yield fault(str(error))
    if set_aside:
        yield warning(
            f"{len(set_aside)} event(s) are set aside in {lake.name}/{SET_ASIDE}/, each with its reason.",
            "Mend the device, send them anew, and delete them there.",
        )
    yield fine(f"{lake.name} answers, and has {len(files)} compacted file(s).")


def _archive(folder: DataFolder, *, quick: bool) -> Iterator[Symptom]:
    days = folder.days()
    for day in days:
        yield from _surviving(partial(_day, day, quick=quick))
    yield fine(f"The records of {len(days)} day(s) are whole" + ("." if quick else ", and every digest matches."))


def _day(day: Day, *, quick: bool) -> Iterator[Symptom]:
    state, hand_ins = day.state(), HandIns(day)
    if state.failure:
        yield warning(f"{day} stopped at {state.failure.step}: {state.failure.message}", "Mend that, then run the day.")
    digests = {hand_ins.kept_file(act.removed) for act in hand_ins.all() if act.removed}
    for delivery in day.deliveries():
        # A delivery that was overtaken may never have been copied in full.
        digests |= {source.path for source in delivery.sources() if delivery.checked.exists() or source.path.exists()}
    for path in sorted(digests):
        if not path.exists():
            yield fault(f"{path} is missing.", RESTORE)
        elif not quick and digest_of(path) != path.name:
            yield fault(f"{path} no longer matches its digest.", RESTORE)
    if publication := day.publication():
        yield from _publication(publication, quick=quick)


def _publication(delivery: Delivery, *, quick: bool) -> Iterator[Symptom]:
    if damaged := [path for path in _table_files(delivery) if not _is_readable(path, quick=quick)]:
        yield from (fault(f"{path} is missing or damaged.", RESTORE) for path in damaged)
        return
    day = delivery.day
    pupils = partial(is_csv_of, scan(delivery, Table.RANKED))
    originals = {PUPILS_FILE: (f"the one from `statujian report {day}`", pupils)} | {
        file.name: (str(file), partial(filecmp.cmp, file, shallow=False)) for file in delivery.composed.iterdir()
    }
    for name, (original, matches) in sorted(originals.items()):
        copy = day.exported / name
        differs = not copy.exists() or not (quick or matches(copy))
        if differs and day.state().published == day.state().mirrored == delivery.number:
            yield warning(f"{copy} is not what was published.", f"Copy {original} over it.")


def _is_readable(table: Path, *, quick: bool) -> bool:
    try:
        rows = scan_parquet([table])
        (rows.head(0) if quick else rows.null_count()).collect(engine="streaming")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, FileNotFoundError):
        return False
    return True


def _table_files(delivery: Delivery) -> Iterator[Path]:
    for table in Table:
        if table is not Table.RANKED:
            yield from part_files(delivery, table)

"""Stage one: take the inbox as a delivery, and copy its bytes. It understands nothing of what is in them."""

import logging
import shutil
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from statujian.domain.kinds import EVENT_TABLES, Kind, kind_of
from statujian.environment import Environment
from statujian.errors import DataError, NothingToDoError, SupersededError
from statujian.lake.variables import Switch
from statujian.language import Text
from statujian.settings import Settings
from statujian.stages.step import step
from statujian.storage.atomic import mirror, new_file
from statujian.storage.folder import Day, Delivery
from statujian.storage.inbox import Listing, digest_of, list_inbox
from statujian.storage.records import DeliveredFile, Manifest

log = logging.getLogger(__name__)

SETTLE_SECONDS = 1.0
SETTLE_ATTEMPTS = 60
ONE_SET = timedelta(seconds=30)

NO_FILES = Text(id="Tidak ada berkas di {inbox}.", en="There are no files in {inbox}.")
NO_SCORES = Text(
    id="Belum ada berkas nilai di {inbox}. Simpan di sana berkas yang namanya diawali 'nilai', misalnya nilai.csv.",
    en="There is no score file in {inbox}. Save one there whose name starts with 'nilai', such as nilai.csv.",
)
STILL_CHANGING = "{inbox} changed while it was being taken. The next run takes it as it then is."


def copy(day: Day, *kinds: Kind, restate: bool = False, settle: bool = True) -> int:
    """Stores the files of these kinds, and gives the number of their delivery.

    `restate` applies the current settings to a published day. `settle` waits for files that are still being written.
    """
    if not (_settled_listing(day) if settle else day.listing()):
        raise NothingToDoError(NO_FILES(day.folder.settings().language, inbox=day.inbox))
    with step(day, f"salin_{kinds[0]}"):
        try:
            delivery = _take(day, restate=restate)
            _store(delivery, kinds)
        except FileNotFoundError as error:
            if not str(error.filename).startswith(str(day.inbox)):
                raise
            raise SupersededError(STILL_CHANGING.format(inbox=day.inbox)) from None
        _mirror(delivery, kinds)
    for kind in kinds:
        log.info("%s, delivery %d: %d %s file(s)", day, delivery.number, len(delivery.manifest.of_kind(kind)), kind)
    if Kind.SCORES in kinds:
        require_scores(delivery)
    return delivery.number


def require_scores(delivery: Delivery) -> None:
    """Scores may still come while the day lasts. After that, their absence needs a person."""
    if not delivery.manifest.of_kind(Kind.SCORES):
        message = NO_SCORES(delivery.settings.language, inbox=delivery.day.inbox)
        raise DataError(message) if delivery.day.date < Environment.load().today() else NothingToDoError(message)


def settings_due(delivery: Delivery, current: Settings) -> Settings:
    """The settings that the next delivery of the same day would get, unless a person asks to restate it."""
    return current.keeping_figures_of(delivery.settings) if delivery.day.state().published else current


def deserves_retry(delivery: Delivery, current: Settings) -> bool:
    """Whether other settings, or another release, could now pass what this delivery could not."""
    if delivery.checked.exists() and not delivery.verdict.held:
        return False
    return settings_due(delivery, current) != delivery.settings or delivery.manifest.release != version("statujian")


def _settled_listing(day: Day) -> Listing:
    listing = day.listing()
    for _ in range(SETTLE_ATTEMPTS):
        quiet = time.time() - max((stamp.changed_ns for stamp in listing.files.values()), default=0) / 1e9
        if quiet >= SETTLE_SECONDS:
            return listing
        time.sleep(SETTLE_SECONDS - max(quiet, 0))  # a file server's clock may be ahead of ours
        earlier, listing = listing, day.listing()
        if listing == earlier:
            return listing
    raise SupersededError(STILL_CHANGING.format(inbox=day.inbox))


def _take(day: Day, *, restate: bool) -> Delivery:
    """The newest delivery if it still describes the inbox, else a new one."""
    current, listing, latest = day.folder.settings(), day.listing(), day.latest()
    if not listing:  # emptied or forgotten while we waited for the lock
        raise NothingToDoError(NO_FILES(current.language, inbox=day.inbox))
    known = latest.manifest if latest else None
    with ThreadPoolExecutor(4) as pool:
        identified = pool.map(lambda name: day.identify(name, listing.files[name], known), listing.files)
        files = dict(zip(listing.files, identified, strict=True))
    unchanged = None
    if latest and latest.manifest.lists(files, listing.strays):
        is_restated = restate and (latest.settings, latest.manifest.release) != (current, version("statujian"))
        unchanged = None if is_restated or deserves_retry(latest, current) else latest
    if unchanged and _is_being_copied(unchanged):
        return unchanged
    events = _take_events(day, known)
    if unchanged and unchanged.manifest.has_events(events, day.set_aside()):
        return unchanged
    delivery = day.delivery(latest.number + 1 if latest else 1)
    Manifest(
        day=day.date,
        delivery=delivery.number,
        taken_at=datetime.now(UTC),
        release=version("statujian"),
        files=files,
        strays=listing.strays,
        events=events,
        set_aside=day.set_aside(),
        settings=settings_due(latest, current) if latest and not restate else current,
    ).write(delivery.manifest_file)
    day.update_state(latest=delivery.number, failure=None)
    if latest:
        shutil.rmtree(latest.spooled, ignore_errors=True)
    return delivery


def _is_being_copied(delivery: Delivery) -> bool:
    """Events never stop coming, so the tasks of one set must settle for those that the first of them took."""
    is_unread = not delivery.spooled.exists() and not delivery.checked.exists()
    return is_unread and datetime.now(UTC) - delivery.manifest.taken_at < ONE_SET


def _take_events(day: Day, known: Manifest | None) -> dict[Kind, DeliveredFile]:
    """With the switch off, a day keeps the events that it had. They are stored now, since their tables move on."""
    if Switch.load().events:
        from statujian.stages.events import tabulate

        tabulate(day)
    tables = day.identify_events(known)
    for kind, table in tables.items():
        if not day.stored_file(table.sha256).exists():
            with new_file(day.stored_file(table.sha256)) as draft:
                shutil.copyfile(day.events / EVENT_TABLES[kind], draft)
    return tables


def _store(delivery: Delivery, kinds: Collection[Kind]) -> None:
    day = delivery.day

    def store(sha256: str, name: str) -> None:
        with new_file(day.stored_file(sha256)) as draft:
            shutil.copyfile(day.inbox / name, draft)
            if digest_of(draft) != sha256:
                raise SupersededError(STILL_CHANGING.format(inbox=day.inbox))

    files = {name: file for name, file in delivery.manifest.files.items() if kind_of(name) in kinds}
    missing = {file.sha256: name for name, file in files.items() if not day.stored_file(file.sha256).exists()}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(store, missing, missing.values()))


def _mirror(delivery: Delivery, kinds: Collection[Kind]) -> None:
    folder = delivery.day.ingested
    copies = {source.name: source.path for source in delivery.sources() if source.kind in kinds}
    earlier = {name for name in list_inbox(folder).files if kind_of(name) in kinds}
    for name in (earlier | {EVENT_TABLES[kind] for kind in kinds if kind in EVENT_TABLES}) - copies.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()  # a school's folder, if that was its last file
    mirror(copies | {delivery.manifest_file.name: delivery.manifest_file}, folder)

"""Every path in the data folder.

`arsip/<day>/` is the truth: each delivery is an immutable folder there, and `keadaan.json` points at the published one.
`ingesta/`, `olah/` and `ekspor/` mirror it in plain files for people and their scripts.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from statujian.domain.kinds import EVENT_TABLES, Kind, Source, kind_of
from statujian.domain.labels import name_key
from statujian.settings import Settings
from statujian.storage.formats import DamagedError
from statujian.storage.inbox import Listing, Stamp, digest_of, list_inbox, visible_entries
from statujian.storage.records import DayState, DeliveredFile, Manifest, SetAside, Verdict

_INGESTED, _PROCESSED, _EXPORTED = "ingesta", "olah", "ekspor"
_NUMBERED = "[0-9]" * 4


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def settings_file(self) -> Path:
        return self.root / "settings.toml"

    @property
    def inboxes(self) -> Path:
        return self.root / "masuk"

    @property
    def archives(self) -> Path:
        return self.root / "arsip"

    @property
    def drop(self) -> Path:
        """Where devices save events."""
        return self.root / "peristiwa"

    @property
    def lake(self) -> Path:
        """The lake, unless that is a bucket."""
        return self.root / "danau"

    @property
    def reports(self) -> Path:
        """Where `statujian report` writes."""
        return self.root / "laporan"

    def keeps(self, path: Path) -> bool:
        """Whether the path is among the deliveries and results, where nothing else may be written."""
        kept = (self.inboxes, self.archives, *(self.root / stage for stage in (_INGESTED, _PROCESSED, _EXPORTED)))
        return any(path.resolve().is_relative_to(folder.resolve()) for folder in kept)

    def settings(self) -> Settings:
        return Settings.load(self.settings_file)

    def day(self, when: date) -> "Day":
        return Day(self, when)

    def days(self) -> list["Day"]:
        """Every day with an inbox or a delivery, oldest first."""
        delivered = (date_named(entry.name) for entry in visible_entries(self.inboxes) if entry.is_dir())
        archived = (date_named(entry.name, r"\d{8}") for entry in visible_entries(self.archives))
        days = set(filter(None, delivered))
        # A forgotten day keeps its lock, and nothing else.
        days |= {when for when in archived if when and when not in days and self.day(when).has_records()}
        return [self.day(when) for when in sorted(days)]

    def misplaced(self) -> list[str]:
        """What lies in `masuk/` but in no day's folder."""
        return sorted(e.name for e in visible_entries(self.inboxes) if not (e.is_dir() and date_named(e.name)))


@dataclass(frozen=True)
class Day:
    folder: DataFolder
    date: date

    def __str__(self) -> str:
        return self.date.isoformat()

    @property
    def inbox(self) -> Path:
        return self.folder.inboxes / str(self)

    @property
    def ingested(self) -> Path:
        return self._partition(self.folder.root / _INGESTED)

    @property
    def processed(self) -> Path:
        return self._partition(self.folder.root / _PROCESSED)

    @property
    def exported(self) -> Path:
        return self._partition(self.folder.root / _EXPORTED)

    @property
    def findings_file(self) -> Path:
        return self.processed / "pelanggaran.csv"

    @property
    def archive(self) -> Path:
        return self._partition(self.folder.archives)

    @property
    def state_file(self) -> Path:
        return self.archive / "keadaan.json"

    @property
    def events(self) -> Path:
        """The day's events as tables, as the lake last had them: a second inbox, which costs no request to look at."""
        return self.archive / "peristiwa"

    @property
    def lake_view_file(self) -> Path:
        return self.events / "danau.json"

    @property
    def set_aside_file(self) -> Path:
        return self.events / "ditolak.json"

    def set_aside(self) -> dict[Kind, int]:
        return SetAside.read(self.set_aside_file).counts if self.set_aside_file.exists() else {}

    def stored_file(self, sha256: str) -> Path:
        """A delivered file is kept once, however many deliveries list it."""
        return self.archive / "berkas" / sha256

    def listing(self) -> Listing:
        return list_inbox(self.inbox)

    def identify(self, name: str, stamp: Stamp, known: Manifest | None) -> DeliveredFile:
        """An inbox file's digest. It is read only if its stamp differs from the known one."""
        return _identify(self.inbox / name, stamp, known.files.get(name) if known else None)

    def identify_events(self, known: Manifest | None) -> dict[Kind, DeliveredFile]:
        tables = {}
        for kind, name in EVENT_TABLES.items():
            with suppress(FileNotFoundError):
                path = self.events / name
                tables[kind] = _identify(path, Stamp.of(path.stat()), known.events.get(kind) if known else None)
        return tables

    def has_records(self) -> bool:
        return self.state_file.exists() or self._has_results()

    def _has_results(self) -> bool:
        return any(self.archive.glob(f"{_NUMBERED}/[!.]*/"))

    def state(self) -> DayState:
        if self.state_file.exists():
            return DayState.read(self.state_file)
        # Numbers would start again, and a new delivery would take an old one's results for its own.
        if self._has_results():
            raise DamagedError(f"{self.state_file} is missing: restore it from a backup")
        return DayState()

    def highest_number(self) -> int | None:
        """Of the deliveries' folders, whatever the state says."""
        return max((int(folder.name) for folder in self.archive.glob(_NUMBERED)), default=None)

    def update_state(self, **changes: object) -> None:
        """Call this under the lock."""
        state = self.state()
        updated = state.model_copy(update=changes)
        if updated.published and updated.published not in updated.publications:
            updated = updated.model_copy(update={"publications": [*updated.publications, updated.published]})
        if updated != state:
            updated.write(self.state_file)

    def delivery(self, number: int) -> "Delivery":
        return Delivery(self, number)

    def deliveries(self) -> list["Delivery"]:
        return [self.delivery(number + 1) for number in range(self.state().latest or 0)]

    def latest(self) -> "Delivery | None":
        return self.delivery(number) if (number := self.state().latest) else None

    def publication(self) -> "Delivery | None":
        return self.delivery(number) if (number := self.state().published) else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops this lock when its holder dies."""
        self.archive.mkdir(parents=True, exist_ok=True)
        with FileLock(self.lock_file, poll_interval=0.01):
            yield

    def is_locked(self) -> bool:
        if not self.lock_file.exists():
            return False
        with suppress(OSError):  # a folder that we may only read
            try:
                with FileLock(self.lock_file, blocking=False):
                    pass
            except Timeout:
                return True
        return False

    @property
    def lock_file(self) -> Path:
        return self.archive / "kunci"

    def _partition(self, stage: Path) -> Path:
        return stage / str(self).replace("-", "")


@dataclass(frozen=True)
class Delivery:
    """Each step adds one folder, whole or not at all, so the folders that exist tell how far it has come."""

    day: Day
    number: int

    @property
    def folder(self) -> Path:
        return self.day.archive / f"{self.number:04}"

    @property
    def manifest_file(self) -> Path:
        return self.folder / "manifest.json"

    @property
    def spooled(self) -> Path:
        """Rows on their way from reading to the gate, which removes them."""
        return self.folder / "baca"

    @property
    def checked(self) -> Path:
        return self.folder / "mutu"

    @property
    def aggregated(self) -> Path:
        return self.folder / "agregat"

    @property
    def composed(self) -> Path:
        return self.folder / "ekspor"

    @property
    def verdict_file(self) -> Path:
        return self.checked / "putusan.json"

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.read(self.manifest_file)

    @cached_property
    def verdict(self) -> Verdict:
        """Exists once `checked` does."""
        return Verdict.read(self.verdict_file)

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @property
    def missing(self) -> list[str]:
        """The expected schools that delivered nothing. A lone school need not name itself."""
        expected, names = self.settings.report.expected_schools, [school.name for school in self.verdict.schools]
        if not expected or (len(expected) == 1 and names == [""]):
            return []
        delivered = set(map(name_key, names))
        return [name for name in expected if name_key(name) not in delivered]

    def sources(self) -> list[Source]:
        files = [(name, kind, file) for name, file in self.manifest.files.items() if (kind := kind_of(name))]
        tables = [(EVENT_TABLES[kind], kind, file) for kind, file in self.manifest.events.items()]
        return [Source(name, kind, self.day.stored_file(file.sha256)) for name, kind, file in files + tables]


def _identify(path: Path, stamp: Stamp, known: DeliveredFile | None) -> DeliveredFile:
    return known if known and known.stamp == stamp else DeliveredFile(sha256=digest_of(path), stamp=stamp)


def date_named(name: str, pattern: str = r"\d{4}-\d\d-\d\d") -> date | None:
    try:
        return date.fromisoformat(name) if re.fullmatch(pattern, name) else None
    except ValueError:
        return None

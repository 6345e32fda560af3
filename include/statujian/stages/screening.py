"""Files through the gate, a batch at a time: what `periksa_mutu`, `statujian check` and an upload share."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from statujian.domain.findings import Level, Rule, gather, worded
from statujian.domain.gate.batch import Gate, Tables
from statujian.domain.gate.devices import as_warnings
from statujian.domain.gate.schools import UNNAMED, Roll, call_roll
from statujian.domain.kinds import EXTENSIONS, Kind, Source
from statujian.domain.rows import SCHEMAS, Chunk
from statujian.domain.spellings import distinct, sort_naturally
from statujian.environment import Environment
from statujian.language import Language
from statujian.parallel import overlapped
from statujian.settings import Settings
from statujian.storage.spool import Batch, Spool, write_spool

log = logging.getLogger(__name__)

STRAY_FILE = Rule(
    "berkas_tak_dikenal",
    Level.WARNING,
    id="Ini tidak dibaca. Nama berkas harus diawali nilai, kehadiran atau suhu, dan diakhiri {}."
    " Simpan berkasnya sendiri, bukan tautan, di folder hari atau folder sekolah.",
    en="This was not read. A file's name must start with nilai, kehadiran or suhu, and end in one of {}."
    " Save the file itself, not a link, in the day's or the school's folder.",
)


@dataclass(frozen=True)
class Judged:
    """A batch of whole schools after the gate."""

    schools: set[str]
    held: set[str]
    tables: Tables
    findings: pl.DataFrame


@dataclass(frozen=True)
class Checked:
    rows: dict[Kind, int]
    findings: pl.DataFrame
    """With the columns of `pelanggaran.csv`."""

    @property
    def passes(self) -> bool:
        return self.findings.filter(tingkat=Level.ERROR.value).is_empty()


def spool_files(sources: Sequence[Source], strays: Sequence[str], day: date, settings: Settings, folder: Path) -> None:
    from statujian.reading import files  # the later tasks are spared its import

    def chunks() -> Iterator[Chunk]:
        rows = 0
        for chunk in files.read(sources, day, settings, Environment.load().timezone):
            rows += chunk.rows.height
            log.info("Read %s rows", f"{rows:,}")
            yield replace(chunk, findings=as_warnings(chunk.findings))
        yield Chunk(Kind.SCORES, SCHEMAS[Kind.SCORES].to_frame(), _flag_strays(strays))

    write_spool(chunks(), folder)


def roll_of(spool: Spool, sources: Sequence[Source], published: Collection[str] = ()) -> Roll:
    return call_roll(sources, spool.labels_with_scores(), spool.labels_with_errors(), published)


def judge_batches(spool: Spool, roll: Roll, gate: Gate) -> Iterator[Judged]:
    def load(batch: Batch) -> tuple[Batch, dict[Kind, pl.DataFrame]]:
        rows = batch.rows()
        return batch, rows | {Kind.SCORES: gate.respell(rows[Kind.SCORES])}

    def judge(loaded: tuple[Batch, dict[Kind, pl.DataFrame]]) -> Judged:
        batch, rows = loaded
        readings, left_out = roll.own_readings(rows[Kind.TEMPERATURE])
        tables, found = gate.judge(rows | {Kind.TEMPERATURE: readings})
        about_schools = roll.findings.filter(pl.col("sekolah").is_in(list(batch.schools)))
        findings = gather([batch.findings(), about_schools, roll.flag_unnamed(rows[Kind.SCORES]), left_out, found])
        faulty = distinct(findings.filter(tingkat=Level.ERROR.value)["sekolah"])
        return Judged(batch.schools & roll.schools, batch.schools & {*roll.held, *faulty}, tables, findings)

    return overlapped(judge, map(load, spool.batches(roll.school_of, {*roll.schools, *roll.findings["sekolah"]})))


def for_people(findings: pl.DataFrame, language: Language) -> pl.DataFrame:
    """By school, with what holds it first, then by place."""
    by_place = findings.sort("tingkat", "berkas", "lembar", "baris", "aturan", maintain_order=True)
    by_school = sort_naturally(by_place.with_columns(pl.col("sekolah").cast(pl.Categorical)), "sekolah")
    return worded(by_school, language)


def check_files(sources: Sequence[Source], day: date, settings: Settings, strays: Sequence[str] = ()) -> Checked:
    """The gate alone. It leaves nothing behind."""
    gate = Gate(day, settings)
    with TemporaryDirectory(prefix="statujian-") as scratch:
        spool_files(sources, strays, day, settings, Path(scratch))
        spool = Spool(Path(scratch))
        roll = roll_of(spool, sources)
        if any(source.kind is Kind.SCORES for source in sources):
            found = [judged.findings for judged in judge_batches(spool, roll, gate)]
        else:
            batches = spool.batches(roll.school_of, ())
            found = [gather([batch.findings(), gate.judge_without_scores(batch.rows())]) for batch in batches]
    return Checked({kind: spool.count(kind) for kind in Kind}, for_people(gather(found), settings.language))


def _flag_strays(strays: Sequence[str]) -> pl.DataFrame:
    places = {"berkas": strays, "sekolah": [name.rpartition("/")[0] or UNNAMED for name in strays]}
    return STRAY_FILE.flag(pl.DataFrame(places), rincian=" ".join(EXTENSIONS))

"""Stage two: read a delivery, pass it through the gate, and compute its figures. It never looks at the inbox."""

import logging
import shutil
from pathlib import Path

import polars as pl

from statujian.domain.findings import Level, gather
from statujian.domain.gate.batch import Gate, Tables
from statujian.domain.gate.devices import flag_set_aside
from statujian.domain.spellings import look_up, natural_order
from statujian.domain.summaries import Summariser
from statujian.domain.tables import CLEAN, Table
from statujian.errors import AllHeldError, SupersededError
from statujian.parallel import overlapped
from statujian.reports.csv import write_csv
from statujian.stages.ingest import require_scores
from statujian.stages.screening import for_people, judge_batches, roll_of, spool_files
from statujian.stages.step import newest, require, step
from statujian.storage.atomic import mirror, new_folder
from statujian.storage.folder import Day, Delivery
from statujian.storage.records import RuleCount, School, Verdict
from statujian.storage.spool import Spool
from statujian.storage.tables import part_file, scan, scan_parquet, write_parquet

log = logging.getLogger(__name__)

FINDINGS_LOGGED = 50


def read(day: Day) -> int:
    """Reads the day's newest delivery, and gives its number."""
    with step(day, "baca_ingesta"):
        delivery = newest(day)
        require_scores(delivery)
        sources = delivery.sources()
        if not all(source.path.exists() for source in sources):
            raise SupersededError(f"Delivery {delivery.number} of {day} is not fully copied: a later run completes it.")
        if not delivery.checked.exists() and not delivery.spooled.exists():
            with new_folder(delivery.spooled) as draft:
                spool_files(sources, delivery.manifest.strays, day.date, delivery.settings, draft)
    return delivery.number


def check(day: Day, number: int) -> None:
    """Holds each school that has an error, and fails if that leaves none."""
    with step(day, "periksa_mutu"):
        delivery = newest(day, number)
        if not delivery.checked.exists():
            require(delivery, delivery.spooled, "baca_ingesta")
            with new_folder(delivery.checked) as draft:
                _pass_gate(delivery, draft)
        shutil.rmtree(delivery.spooled, ignore_errors=True)
        _log_findings(delivery)
        if delivery.verdict.all_held:
            _mirror(delivery, [delivery.checked / day.findings_file.name])
    require_passed(delivery)


def aggregate(day: Day, number: int) -> None:
    with step(day, "agregat_nilai"):
        delivery = newest(day, number)
        require_passed(delivery)
        if not delivery.aggregated.exists():
            with new_folder(delivery.aggregated) as draft:
                _summarise(delivery, draft)
        _mirror(delivery, [*delivery.checked.iterdir(), *delivery.aggregated.iterdir()])


def require_passed(delivery: Delivery) -> None:
    require(delivery, delivery.checked, "periksa_mutu")
    if delivery.verdict.all_held:
        rules = ", ".join(f"{r.rule} ({r.count})" for r in delivery.verdict.rules if r.level is Level.ERROR)
        raise AllHeldError(f"{delivery.day} is held: {rules}. Correct what {delivery.day.findings_file} lists.")


def _pass_gate(delivery: Delivery, draft: Path) -> None:
    gate, spool = Gate(delivery.day.date, delivery.settings), Spool(delivery.spooled)
    publication = delivery.day.publication()
    shown = [school for school in publication.verdict.schools if school.delivery] if publication else []
    roll = roll_of(spool, delivery.sources(), [school.name for school in shown])
    last_good = {roll.spellings(school.name): school for school in shown}
    schools, finding_files = [], []
    for batch, judged in enumerate(judge_batches(spool, roll, gate)):
        kept = {name: last_good[name] for name in judged.held if name in last_good}
        earlier = _rows_of(publication, kept) if publication and kept else {}
        for table, rows in gate.replace_held(judged.tables, judged.held, earlier).items():
            write_parquet(rows, part_file(draft, table, batch))
        for name in natural_order(judged.schools):
            held = name in judged.held
            source = kept[name].delivery if name in kept else None if held else delivery.number
            schools.append(School(name=name, held=held, delivery=source, batch=batch))
        log.info("Checked %d of %d school(s)", len(schools), len(roll.schools))
        finding_files.append(part_file(draft, Table.FINDINGS, batch))
        write_parquet(for_people(judged.findings, delivery.settings.language), finding_files[-1])
    general = [gate.flag_unused_settings(), flag_set_aside(delivery.manifest.set_aside)]
    _append_findings(gather(general), finding_files[-1], delivery)
    findings = scan_parquet(finding_files)
    write_csv(findings, draft / delivery.day.findings_file.name)
    counts = findings.group_by("tingkat", "aturan").len().sort("tingkat", "aturan").collect()
    rules = [RuleCount(rule=rule, level=level, count=count) for level, rule, count in counts.iter_rows()]
    Verdict(schools=schools, batches=len(finding_files), rules=rules).write(draft / delivery.verdict_file.name)


def _append_findings(findings: pl.DataFrame, part: Path, delivery: Delivery) -> None:
    if findings.height:
        write_parquet(
            pl.concat([scan_parquet([part]).collect(), for_people(findings, delivery.settings.language)]), part
        )


def _rows_of(publication: Delivery, schools: dict[str, School]) -> Tables:
    """The published rows of some schools, under the names that those have now."""
    new_names = {school.name: name for name, school in schools.items()}
    batches = {school.batch for school in schools.values()}
    is_wanted = pl.col("sekolah").is_in(list(new_names))
    tables = {table: scan(publication, table, batches).filter(is_wanted).collect() for table in CLEAN}
    return {t: rows.with_columns(look_up(rows["sekolah"], new_names, pl.Categorical())) for t, rows in tables.items()}


def _summarise(delivery: Delivery, draft: Path) -> None:
    verdict = delivery.verdict
    delivery_of = {school.name: school.delivery for school in verdict.schools if school.delivery}
    summariser = Summariser(delivery.settings, delivery_of, held=len(verdict.held))

    def summarise(batch: int) -> int:
        needed = (Table.PUPILS, Table.SCORES, Table.TEMPERATURE)
        used = pl.exclude("nis", "nama", "tanggal")
        clean = {table: scan(delivery, table, [batch]).select(used).collect().rechunk() for table in needed}
        for table, rows in summariser.add(clean).items():
            write_parquet(rows, part_file(draft, table, batch))
        return batch

    for batch in overlapped(summarise, range(verdict.batches)):
        log.info("Summarised batch %d of %d", batch + 1, verdict.batches)
    write_parquet(summariser.overall(), part_file(draft, Table.OVERALL, 0))


def _log_findings(delivery: Delivery) -> None:
    """Rules and places only: a finding's content and message may name a pupil."""
    for rule in delivery.verdict.rules:
        log.info("%s %s: %d", rule.level, rule.rule, rule.count)
    if delivery.verdict.held:
        errors = scan(delivery, Table.FINDINGS).filter(tingkat=Level.ERROR.value).select("aturan", "berkas", "baris")
        for code, file, row in errors.head(FINDINGS_LOGGED).collect().iter_rows():
            log.warning("%s: %s%s", code, file, f" row {row}" if row else "")


def _mirror(delivery: Delivery, files: list[Path]) -> None:
    folder, names = delivery.day.processed, {file.name: file for file in files}
    for left_over in (*folder.glob("*.parquet"), folder / delivery.verdict_file.name):
        if left_over.name not in names:
            left_over.unlink(missing_ok=True)
    mirror(names, folder)

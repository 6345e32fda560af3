"""What the worker does. The server imports this only to name a job, so each imports Polars and the stages itself."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from statujian.domain.kinds import Kind
from statujian.language import Language
from statujian.storage.folder import DataFolder, Day, Delivery
from statujian.storage.handins import KEEP_BOTH, HandIns, InboxFile, Upload
from statujian.storage.schools import new_school_files, school_files
from statujian.web.refusals import Refusal, RefusedError
from statujian.web.rendering import render
from statujian.web.visit import Account, Visit

CHANGES_COMPARED = 10


@dataclass(frozen=True)
class Answer:
    outcome: str
    html: Markup


def hand_in(visit: Visit, day: Day, school: str, uploads: Sequence[Upload]) -> Answer:
    from statujian.stages import handin
    from statujian.web.tables import excerpt

    receipt, findings = handin.hand_in(day, school, uploads, visit.account.name), None
    if receipt.findings is not None:
        findings = excerpt(receipt.findings.lazy(), receipt.sources, day, handin.settings_for(day))
    sent_as = {item.name: item.upload.name for item in receipt.items}
    html = render(
        "parts/receipt.html", visit, day=day, receipt=receipt, findings=findings, sent_as=sent_as, keep_both=KEEP_BOTH
    )
    return Answer(str(receipt.outcome), html)


def withdraw(account: Account, day: Day, name: str, sha256: str) -> None:
    from statujian.stages import handin

    if not handin.withdraw(day, InboxFile(name=name, sha256=sha256), account.name):
        raise RefusedError(Refusal.FILE_CHANGED)


def findings(visit: Visit, day: Day, *, is_held: bool) -> Markup:
    from statujian.web.tables import excerpt, findings_for, last_judged

    delivery, found = last_judged(day), None
    if delivery:
        found = excerpt(findings_for(visit.account, delivery), delivery.sources(), day, delivery.settings)
    return render("parts/day_findings.html", visit, day=day, findings=found, is_held=is_held)


def findings_csv(account: Account, day: Day, path: Path) -> None:
    from statujian.reports.csv import write_csv
    from statujian.web.tables import findings_for, last_judged

    write_csv(findings_for(account, last_judged(day)), path)


def history(visit: Visit, day: Day) -> Markup:
    """Deliveries and hand-ins in one list, newest first. Older deliveries offer their changes as a download only."""
    from statujian.stages.history import WORDS, history, score_changes
    from statujian.web.tables import ROWS_SHOWN

    school = visit.account.school
    entries, acts = history(day, school), HandIns(day).all(school)
    compared = [entry.number for entry in entries if entry.replaces][-CHANGES_COMPARED:]
    changes = {}
    for number in compared:
        changed = score_changes(day, number, school)
        changes[number] = changed.height, changed.head(ROWS_SHOWN).to_dicts()
    events = [*((entry.taken_at, entry, None) for entry in entries), *((act.at, None, act) for act in acts)]
    events.sort(key=lambda event: event[0], reverse=True)
    return render("parts/history.html", visit, day=day, events=events, changes=changes, words=WORDS)


def changes_csv(account: Account, day: Day, number: int, path: Path) -> None:
    from statujian.reports.csv import write_csv
    from statujian.stages.history import score_changes

    write_csv(score_changes(day, number, account.school).lazy(), path)


def pupils_csv(publication: Delivery, path: Path) -> None:
    from statujian.stages.report import write_pupils

    write_pupils(publication, path)


def compose_for_school(publication: Delivery, school: str) -> None:
    from statujian.stages.report import school_report

    if not school_files(publication, school).exists():
        with new_school_files(publication, school) as draft:
            school_report(publication, school, draft)


def template(folder: DataFolder, kind: Kind, path: Path) -> None:
    from statujian.reports.template import write_template

    settings = folder.settings()
    write_template(kind, settings.language, path, settings.scores.scale)


@cache
def sample_report(language: Language, name: str) -> bytes:
    from statujian.sample import REFERENCE, REFERENCE_DAY
    from statujian.stages import chain

    with TemporaryDirectory(prefix="statujian-") as scratch:
        day = DataFolder(Path(scratch)).day(REFERENCE_DAY)
        shutil.copytree(REFERENCE, day.inbox)
        day.folder.settings_file.write_text(f'language = "{language}"\n')
        chain.run(day)
        return (day.exported / name).read_bytes()

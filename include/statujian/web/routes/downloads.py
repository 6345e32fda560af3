"""Files going out. A name in a request is only ever looked up in a list: no path is built from an unlisted one."""

import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import mkdtemp

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from statujian.domain.kinds import Kind
from statujian.domain.tables import Table
from statujian.reports.names import PAGE_FILE, PUPILS_FILE, SCHOOL_FILES
from statujian.storage.handins import HandIns
from statujian.storage.schools import school_files
from statujian.web import jobs
from statujian.web.days import DayView
from statujian.web.refusals import Refusal, RefusedError
from statujian.web.site import Site, ThisDay, ThisReport, ThisSite, ThisVisit
from statujian.web.visit import Account

# The findings tab offers those of the newest delivery, which a publication's own may lag behind.
SCHOOL_DOWNLOADS = [name for name in SCHOOL_FILES if name != f"{Table.FINDINGS}.csv"]

# A report holds users' text. Sandboxed, it has an origin of its own and no network, even if opened by its address.
_INERT = {
    "Content-Security-Policy": "sandbox allow-scripts allow-modals; default-src 'none'; style-src 'unsafe-inline';"
    " script-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
}

router = APIRouter()


def names_for(view: DayView) -> list[str]:
    if not view.publication:
        return []
    if view.school is None:
        return sorted({PUPILS_FILE, *(file.name for file in view.publication.composed.iterdir())})
    return SCHOOL_DOWNLOADS


@router.get("/days/{day}/report")
async def report(site: ThisSite, view: ThisReport) -> FileResponse:
    return FileResponse(await _published(site, view, PAGE_FILE), headers=_INERT)


@router.get("/days/{day}/downloads/{name}")
async def result(site: ThisSite, view: ThisReport, name: str) -> FileResponse:
    if (publication := view.publication) and view.school is None and name == PUPILS_FILE:
        dated = f"{Table.RANKED}-{view.day}.csv"
        return await _made(dated, lambda path: site.writer.run(jobs.pupils_csv, publication, path))
    path = await _published(site, view, name)
    return _attachment(path, f"{path.stem}-{view.day}{path.suffix}")


@router.get("/days/{day}/findings.csv")
async def findings(site: ThisSite, visit: ThisVisit, view: ThisDay) -> FileResponse:
    name = f"pelanggaran-{view.day}.csv"
    return await _made(name, lambda path: site.writer.run(jobs.findings_csv, visit.account, view.day, path))


@router.get("/days/{day}/changes/{number}")
async def changes(site: ThisSite, visit: ThisVisit, view: ThisDay, number: int) -> FileResponse:
    name = f"perubahan-{view.day}.csv"
    return await _made(name, lambda path: site.writer.run(jobs.changes_csv, visit.account, view.day, number, path))


@router.get("/days/{day}/file")
def handed_in(visit: ThisVisit, view: ThisDay, name: str) -> FileResponse:
    _require_teacher(visit.account)
    if name not in view.files:
        raise RefusedError(Refusal.NOT_FOUND)
    return _attachment(view.day.inbox / name, name)


@router.get("/days/{day}/kept/{sha256}")
def kept(visit: ThisVisit, view: ThisDay, sha256: str) -> FileResponse:
    _require_teacher(visit.account)
    register = HandIns(view.day)
    for act in register.all(visit.account.school):
        if act.removed and act.removed.sha256 == sha256:
            return _attachment(register.kept_file(act.removed), act.removed.name)
    raise RefusedError(Refusal.NOT_FOUND)


@router.get("/templates/{kind}")
async def template(site: ThisSite, kind: Kind) -> FileResponse:
    return await _made(f"{kind}.xlsx", lambda path: site.reader.run(jobs.template, site.folder, kind, path))


@router.get("/sample")
def sample(site: ThisSite, visit: ThisVisit) -> HTMLResponse:
    return site.page("sample.html", visit)


@router.get("/sample/report")
async def sample_report(site: ThisSite, visit: ThisVisit) -> HTMLResponse:
    return HTMLResponse(await site.reader.run(jobs.sample_report, visit.language, PAGE_FILE), headers=_INERT)


async def _published(site: Site, view: DayView, name: str) -> Path:
    if not view.publication or name not in names_for(view):
        raise RefusedError(Refusal.NOT_FOUND)
    if view.school is None:
        return view.publication.composed / name
    folder = school_files(view.publication, view.school)
    if not folder.exists():
        await site.writer.run(jobs.compose_for_school, view.publication, view.school)
    return folder / name


async def _made(name: str, write: Callable[[Path], Awaitable[None]]) -> FileResponse:
    """A file that exists only until it is sent."""
    path = Path(mkdtemp(prefix="statujian-")) / name
    try:
        await write(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return _attachment(path, name, BackgroundTask(shutil.rmtree, path.parent))


def _attachment(path: Path, name: str, afterwards: BackgroundTask | None = None) -> FileResponse:
    return FileResponse(path, filename=name.rpartition("/")[2], headers=_INERT, background=afterwards)


def _require_teacher(account: Account) -> None:
    """A file as it was handed in may have columns that no report shows, such as phone numbers."""
    if not account.may_hand_in:
        raise RefusedError(Refusal.READ_ONLY)

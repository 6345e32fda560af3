import os
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from statujian.cli import app
from statujian.sample import REFERENCE, REFERENCE_DAY
from statujian.stages import chain
from statujian.storage.folder import DataFolder
from statujian.storage.watch import Stage, Watch, watch_file


@pytest.fixture
def day(tmp_path, monkeypatch):
    day = DataFolder(tmp_path).day(REFERENCE_DAY)
    shutil.copytree(REFERENCE, day.inbox)
    chain.run(day)
    watch(day)
    leave_free(monkeypatch, 50 * 10**9)
    return day


def watch(day, age=timedelta(), **seen):
    Watch(written_at=datetime.now(UTC) - age, **seen).write(watch_file(day.folder))


def append_a_line(path):
    path.write_bytes(path.read_bytes() + b"x\n")


def leave_free(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))


def doctor(root):
    """Gives the exit status, and all that is not ok."""
    result = CliRunner().invoke(app, ["doctor", "--data", str(root)], catch_exceptions=False)
    return result.exit_code, " ".join(line for line in result.output.splitlines() if not line.startswith("ok"))


def scores_file(day):
    return day.stored_file(day.latest().manifest.files["nilai.csv"].sha256)


def table(day):
    return next(day.publication().aggregated.glob("peringkat*"))


def zero_pages(path):
    path.write_bytes(b"PAR1" + bytes(200) + path.read_bytes()[204:])


def test_a_sound_installation_has_no_finding(day):
    assert doctor(day.folder.root) == (0, "")


@pytest.mark.parametrize(
    ("harm", "status", "said"),
    [
        (lambda day: scores_file(day).write_text("x"), 1, "no longer matches its digest"),
        (lambda day: scores_file(day).unlink(), 1, "is missing"),
        (lambda day: table(day).write_text("x"), 1, "damaged"),
        (lambda day: zero_pages(table(day)), 1, "damaged"),
        (lambda day: table(day).unlink(), 1, "Restore it"),
        (lambda day: day.state_file.write_text("{"), 1, "keadaan.json is damaged"),
        (lambda day: day.state_file.unlink(), 1, "keadaan.json is missing"),
        (lambda day: day.latest().manifest_file.unlink(), 1, "manifest.json"),
        (lambda day: (day.exported / "siswa.csv").write_text("x"), 0, "siswa.csv is not what was published"),
        (lambda day: (day.exported / "siswa.csv").unlink(), 0, "the one from `statujian report"),
        (lambda day: append_a_line(day.exported / "siswa.csv"), 0, "siswa.csv is not what was published"),
        (lambda day: (day.exported / "publik.csv").write_text("x"), 0, "publik.csv is not what was published"),
        (lambda day: day.folder.settings_file.write_text("kkn = 1"), 1, "unknown key kkn"),
        (lambda day: (day.folder.inboxes / "nilai.csv").touch(), 0, "Move it into its day's folder"),
        (lambda day: watch(day, paused=[Stage.PROCESS]), 1, "dag_olah_nilai is paused"),
        (lambda day: watch(day, down=["scheduler"]), 1, "scheduler is down"),
        (lambda day: watch(day, down=[Stage.EXPORT]), 1, "cannot load dag_ringkasan_ekspor"),
        (lambda day: watch(day, age=timedelta(hours=1)), 1, "The watcher has been silent"),
        (lambda day: watch_file(day.folder).unlink(), 0, "No watcher"),
    ],
)
def test_each_fault_is_named(day, harm, status, said):
    harm(day)
    exit_status, findings = doctor(day.folder.root)
    assert said in findings
    assert exit_status == status


@pytest.mark.parametrize(("free", "status"), [(10**9, 0), (10**8, 1)])
def test_a_filling_disk_warns_and_then_fails(day, monkeypatch, free, status):
    leave_free(monkeypatch, free)
    exit_status, findings = doctor(day.folder.root)
    assert f"{free / 10**9} GB are free" in findings
    assert exit_status == status


def test_an_unwritable_folder_is_named(day, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: path != day.exported)  # root may write anywhere
    assert f"{day.exported} cannot be written" in doctor(day.folder.root)[1]


def test_a_mistyped_folder_is_not_made(tmp_path):
    assert "no data folder" in doctor(tmp_path / "dta")[1]
    assert not (tmp_path / "dta").exists()

"""`statujian run`, killed with no chance to tidy up."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from statujian.stages.report import write_pupils
from tests.support import Desk, contents

# Kills the process just before its n-th change to the disk, or prints how many there are.
KILLED_RUN = """
import os, signal, sys
from datetime import date
from pathlib import Path
from statujian.stages import chain
from statujian.storage.folder import DataFolder

root, fatal, changes = sys.argv[1], int(sys.argv[2]), []

def count(event, arguments):
    if event in ("os.rename", "shutil.copyfile") and str(arguments[1]).startswith(root):
        changes.append(event)
        if len(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
chain.run(DataFolder(Path(root)).day(date(2026, 11, 4)))
print(len(changes))
"""


def run_until(root, change):
    return subprocess.run([sys.executable, "-c", KILLED_RUN, root, str(change)], capture_output=True, check=False)


@pytest.mark.timeout(900)
def test_a_kill_before_any_change_to_the_disk_tears_nothing_and_the_next_run_completes(tmp_path):
    start = Desk.at(tmp_path / "start").save("nilai.csv", "nis,kelas,nilai", "1,A,60").run()
    start.save("nilai.csv", "nis,kelas,nilai", "1,A,80")
    old = contents(start.day.exported)
    changes = int(run_until(shutil.copytree(tmp_path / "start", tmp_path / "whole"), 0).stdout)
    assert changes >= 30

    for change in range(1, changes + 1):
        desk = Desk.at(shutil.copytree(tmp_path / "start", tmp_path / str(change)))
        assert run_until(desk.day.folder.root, change).returncode == -signal.SIGKILL

        write_pupils(desk.day.publication(), tmp_path / "siswa.csv")
        current = contents(desk.day.publication().composed) | {"siswa.csv": (tmp_path / "siswa.csv").read_bytes()}
        shown = {name: data for name, data in contents(desk.day.exported).items() if not name.startswith(".")}
        assert current.keys() == shown.keys() == old.keys()
        assert all(data in (old[name], current[name]) for name, data in shown.items())
        if json.loads(shown["ringkasan.json"])["kiriman"] == 2:
            assert shown == current
        else:
            assert desk.status().state != "published"

        assert desk.run().table("ringkasan_umum", "rata_nilai") == [("80.0",)]
        assert not list(desk.day.folder.root.rglob("*.draf"))

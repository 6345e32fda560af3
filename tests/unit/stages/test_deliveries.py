"""Deliveries, publications and the invariants of docs/architecture.md."""

import json
import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from statujian.domain.kinds import Kind
from statujian.errors import AllHeldError, DataError, NothingToDoError, SupersededError, UsageError
from statujian.stages import chain, export, ingest, process
from tests.support import Desk, contents


def score(desk, value):
    return desk.save("nilai.csv", "nis,nama,kelas,nilai", f"1,Ani,A,{value}")


def mean(desk):
    return desk.table("ringkasan_umum", "rata_nilai")[0][0]


def take(desk):
    return [ingest.copy(desk.day, kind, settle=False) for kind in Kind][-1]


def test_running_again_changes_nothing(desk):
    score(desk, 60).run()
    before = contents(desk.day.folder.root)
    score(desk, 60).run()
    assert contents(desk.day.folder.root) == before
    assert desk.status().state == "published"


def test_a_replaced_file_is_kept_and_the_mirror_follows_the_inbox(desk):
    original = contents(score(desk, 60).save("suhu.csv", "ruang,waktu,suhu_c").run().day.inbox)
    (desk.day.inbox / "suhu.csv").unlink()
    score(desk, 80).run()
    assert {source.name: source.path.read_bytes() for source in desk.day.delivery(1).sources()} == original
    mirrored = contents(desk.day.ingested)
    assert json.loads(mirrored.pop("manifest.json"))["delivery"] == 2
    assert mirrored == contents(desk.day.inbox)


def test_a_correction_that_keeps_size_and_time_is_seen(desk):
    file = score(desk, 60).run().day.inbox / "nilai.csv"
    stat = file.stat()
    score(desk, 80)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert desk.status().state == "outdated"
    assert mean(desk.run()) == "80.0"


def test_an_older_delivery_never_overwrites_a_newer_one(desk):
    older = take(score(desk, 60))
    process.check(desk.day, process.read(desk.day))
    process.aggregate(desk.day, older)
    export.compose(desk.day)
    score(desk, 80).run()
    with pytest.raises(SupersededError):
        export.publish(desk.day, older)
    assert mean(desk) == "80.0"


def test_later_stages_read_the_delivery_and_not_the_inbox(desk):
    number = take(score(desk, 60))
    score(desk, 999)
    process.check(desk.day, process.read(desk.day))
    process.aggregate(desk.day, number)
    export.publish(desk.day, export.compose(desk.day))
    assert (mean(desk), desk.status().state) == ("60.0", "outdated")


def test_a_save_between_two_copy_tasks_is_never_half_processed(desk):
    ingest.copy(score(desk, 60).day, Kind.SCORES, settle=False)
    ingest.copy(score(desk, 80).day, Kind.ATTENDANCE, settle=False)
    with pytest.raises(SupersededError):
        process.read(desk.day)
    assert mean(desk.run()) == "80.0"


def test_runs_at_once_make_one_delivery(desk):
    score(desk, 60)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(chain.run, [desk.day] * 4))
    assert (desk.status().delivery, mean(desk)) == (1, "60.0")


def test_a_file_still_being_written_is_waited_for(desk, monkeypatch):
    later_saves = [80]
    monkeypatch.setattr("time.sleep", lambda _: later_saves and score(desk, later_saves.pop()))
    ingest.copy(score(desk, 8).day, Kind.SCORES)
    assert (desk.day.ingested / "nilai.csv").read_text().endswith(",80\n")


def test_a_bad_correction_leaves_the_publication_and_marks_it_outdated(desk):
    published = contents(score(desk, 60).run().day.exported)
    score(desk, 600).run()
    assert contents(desk.day.exported) == published
    assert list(contents(desk.day.processed)) == ["pelanggaran.csv"]
    assert desk.status().state == "outdated"
    assert score(desk, 66).run().status().state == "published"


def test_an_emptied_inbox_erases_nothing(desk):
    shutil.rmtree(score(desk, 60).run().day.inbox)
    with pytest.raises(NothingToDoError):
        desk.run()
    assert (mean(desk), desk.status().state) == ("60.0", "outdated")


def test_a_run_mends_an_edited_export_and_leaves_peoples_own_files(desk):
    published = contents(score(desk, 60).run().day.exported)
    (desk.day.exported / "siswa.csv").write_text("edited")
    (desk.day.exported / "catatan.txt").write_text("mine")
    assert contents(desk.run().day.exported) == published | {"catatan.txt": b"mine"}


def test_a_published_day_keeps_its_figures_until_a_person_asks(desk):
    score(desk, 15).configure("scores = { kkm = 70, scale = 20 }").run()
    desk.configure("scores.kkm = 90")
    assert (desk.status().state, desk.status().other_settings) == ("published", ["scores.kkm", "scores.scale"])
    assert score(desk, 16).run(restate=False).table("ringkasan_umum", "rata_nilai", "kkm") == [("80.0", "70.0")]
    assert desk.run(restate=True).table("ringkasan_umum", "rata_nilai", "kkm") == [("16.0", "90.0")]


def test_new_settings_release_a_held_day(desk):
    assert score(desk, "").run().status().state == "held"
    assert desk.configure('scores.blank = "unscored"').status().state == "waiting"
    assert desk.run(restate=False).status().state == "published"


@pytest.mark.parametrize(("when", "error"), [(date(2001, 1, 1), DataError), (date(2999, 1, 1), NothingToDoError)])
def test_missing_scores_are_awaited_while_the_day_lasts(tmp_path, when, error):
    desk = Desk.at(tmp_path, when).save("kehadiran.csv", "nis,tanggal,status")
    with pytest.raises(error, match=rf"masuk/{when}.*nilai\.csv"):
        desk.run()
    assert desk.status().state == "waiting"


def test_stages_out_of_order_say_what_to_run(desk):
    with pytest.raises(DataError, match="dag_ingesta_harian"):
        process.read(score(desk, 60).day)
    take(desk)
    with pytest.raises(NothingToDoError, match="dag_olah_nilai"):
        export.compose(desk.day)


def test_logs_and_errors_name_rules_and_rows_but_no_pupil(desk, caplog):
    desk.save("nilai.csv", "nis,nama,kelas,nilai", "70707,Zulaikha,A,987.65")
    with caplog.at_level(logging.INFO), pytest.raises(AllHeldError) as raised:
        chain.run(desk.day)
    said = caplog.text + str(raised.value)
    assert f"{desk.errors()[0][0]}: nilai.csv row 2" in said
    assert not any(secret in said for secret in ("70707", "Zulaikha", "987.65"))


def test_a_failure_is_recorded_until_the_step_succeeds(desk):
    blocker = desk.day.exported.parent
    score(desk, 60)
    blocker.write_text("a file where the folder belongs")
    with pytest.raises(NotADirectoryError):
        desk.run()
    assert (desk.status().state, desk.status().failure.step) == ("outdated", "ekspor_ringkasan")
    blocker.unlink()
    assert (desk.run().status().state, desk.status().failure) == ("published", None)


def test_a_link_is_not_followed_out_of_the_inbox(desk, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (score(desk, 60).day.inbox / "suhu.csv").symlink_to(tmp_path / "secret")
    assert desk.run().findings("aturan", "berkas") == [("berkas_tak_dikenal", "suhu.csv")]
    assert not (desk.day.ingested / "suhu.csv").exists()


def test_a_data_folder_may_have_any_name(tmp_path):
    assert mean(score(Desk.at(tmp_path / "ujian [2026] *" / "a=b"), 60).run()) == "60.0"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("scores.kmm = 70", "unknown key scores.kmm"),
        ('columns.nilai.nys = "x"', "unknown key columns.nilai.nys"),
        ("scores.kkm = 170", "scores.kkm"),
        ("scores.bands = { A = 90 }", "start one at 0"),
        ("kkm 70", "line 1"),
    ],
)
def test_wrong_settings_are_named(desk, line, said):
    with pytest.raises(UsageError, match=said):
        score(desk, 60).configure(line).run()

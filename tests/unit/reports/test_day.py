import json
import shutil
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest

from statujian.errors import UsageError
from statujian.reports import day_book, day_page, trend
from statujian.reports.names import SCHOOL_FILES
from statujian.sample import REFERENCE
from statujian.sample.generated import Size, write_delivery
from statujian.stages.report import day_report, school_report
from statujian.storage.folder import Day
from tests.support import DAY, Desk
from tests.unit.reports.readers import Page, all_text, exact, indonesian, sheet_table, workbook

FIGURES = {
    "jumlah_siswa": "Siswa",
    "rata_nilai": "Rata-rata",
    "terendah": "Terendah",
    "q1": "Q1",
    "median": "Median",
    "q3": "Q3",
    "tertinggi": "Tertinggi",
    "simpangan_baku": "Simpangan baku",
    "persen_tuntas": "Tuntas (%)",
}
HEADER = "nis,nama,kelas,nilai"


def page(desk):
    return Page(desk.day.exported / "laporan.html")


def book(desk):
    return workbook(desk.day.exported / "laporan.xlsx")


def both(desk):
    return [all_text(desk.day.exported / name) for name in ("laporan.html", "laporan.xlsx")]


def figures(rows, read, *, by_header=True):
    return [[read(row[header if by_header else name]) for name, header in FIGURES.items()] for row in rows]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    desk = Desk.at(tmp_path_factory.mktemp("school"))
    write_delivery(desk.day.inbox, DAY, Size(classes=4, pupils=300, subjects=2, attendance_days=2))
    return desk.run()


@pytest.fixture(scope="module")
def district(tmp_path_factory):
    desk = Desk.at(tmp_path_factory.mktemp("district"))
    desk.configure("[report]", 'expected_schools = ["smp-melati", "SMP Kamboja"]')
    desk.save("SMP Melati/nilai.csv", HEADER, "1,Melly,M,80", "2,Mario,M,70").save("SMP Melati/catatan.txt", "x")
    desk.save("SMP Anggrek/nilai.csv", HEADER, "1,Anggi,A,61.25").run()
    desk.save("SMP Anggrek/nilai.csv", HEADER, "1,Anggi,A,800")
    return desk.save("SMP Dahlia/nilai.csv", HEADER, "1,Dahlan,D,baik").run()


def test_csv_json_page_and_workbook_show_the_same_figures(school):
    overall = figures(school.table("ringkasan_umum"), exact, by_header=False)
    in_json = json.loads((school.day.exported / "ringkasan.json").read_text())["ringkasan_umum"]
    html, sheets = page(school), book(school)
    assert [row[0] for row in overall] == [1200, 1200]
    assert figures(in_json, exact, by_header=False) == overall
    assert figures(html.table("hasil"), indonesian) == overall
    assert figures(sheet_table(sheets["Ringkasan"]), exact) == overall

    classes = school.table("ringkasan_kelas")
    by_class = figures(classes, exact, by_header=False)
    assert figures(sheet_table(sheets["Per kelas"]), exact) == by_class
    assert [figures(html.table(f"uji-{n}"), indonesian) for n in (0, 1)] == [by_class[0::2], by_class[1::2]]
    heat = [cell for row in html.rows["kelas"][1:] for cell in row[1:]]
    assert heat == [f"{row['persen_tuntas']} {row['rata_nilai']}".replace(".", ",") for row in classes]
    days = [[exact(row[name]) for name in ("persen_hadir", "sakit", "izin", "alpa")] for row in classes[::2]]
    for rows, read in ((html.table("kehadiran")[:-1], indonesian), (sheet_table(sheets["Kehadiran"]), exact)):
        assert [[read(row[name]) for name in ("Hadir (%)", "Sakit", "Izin", "Alpa")] for row in rows] == days
    public = [row for row in school.table("publik") if row["tingkat"] == "kelas"]
    assert [row["rata_nilai"] for row in public] == [row["rata_nilai"] for row in classes]


def test_lists_and_distributions_count_the_pupils_of_the_csv(school):
    pupils, sheets = school.table("siswa"), book(school)
    for kind in ("susulan", "remedial", "pengayaan"):
        expected = sorted((row["mapel"], row["nis"]) for row in pupils if row["tindak_lanjut"] == kind)
        assert sorted((row["Mata pelajaran"], row["NIS"]) for row in sheet_table(sheets[kind.title()])) == expected
        assert f"{kind.title()} ({sum(subject == 'Matematika' for subject, _ in expected)})" in page(school).text
    scores = [Decimal(row["nilai"]) for row in pupils if row["nilai"] and row["mapel"] == "Matematika"]
    bins = Counter(min(score // 5 * 5, 95) for score in scores)
    assert " ".join(f"{start}–{start + 5}: {bins[start]};" for start in sorted(bins)) in page(school).text
    rows = [row for row in sheet_table(sheets["Sebaran"]) if row["Mata pelajaran"] == "Matematika"]
    assert [sum(row[name] for row in rows) for name in ("70–<75", "95–100")] == [bins[70], bins[95]]


def test_a_leger_has_grades_ranks_and_the_class_figures(desk):
    desk.configure("[scores]", 'blank = "unscored"')
    desk.save(
        "nilai.csv",
        "nis,nama,kelas,IPA,Matematika",
        "007,Ali,7A,90,70",
        "8,Budi,7A,80,80",
        "9,Cici,7A,99,-",
        "10,Dodi,7A,60,70.5",
    )
    sheet = book(desk.run())["Leger 7A"]
    rows = {row[1] or row[0]: row[3:] for row in sheet.iter_rows(min_row=6, values_only=True)}
    assert rows["007"] == (90, "B", 2, 70, "D", 3, 80, 1)
    assert rows["8"] == (80, "C", 3, 80, "C", 1, 80, 1)
    assert rows["9"] == (99, "A", 1, None, None, None, 99, None)
    assert rows["10"] == (60, "D", 4, 70.5, "D", 2, 65.3, 3)
    assert rows["Tuntas (%)"][::3][:2] == (75, 33.3)
    assert (sheet.freeze_panes, sheet.page_setup.paperSize, sheet.print_title_rows) == ("D6", 9, "$4:$5")


def test_attention_comes_first_and_follows_the_settings(desk):
    shutil.copytree(REFERENCE, desk.day.inbox)
    desk.configure("[temperature]", "comfort_max = 26", "[report]", "mastery_target = 66.7", "attendance_target = 68")
    for text in both(desk.run()):
        assert "Kehadiran di bawah 68%: 2 dari 2 kelas" in text
        assert "Suhu di atas 26 °C: 1 dari 2 ruang" in text
        assert "Ketuntasan di bawah" not in text
    text = page(desk.configure('language = "en"').run()).text
    assert text.index("Mastery under the 85% target: 2 of 2 classes A 66.7%") < text.index("Results by subject")
    assert "Wednesday, 4 November 2026 Delivery 2" in text


def test_one_language_does_not_linger_in_the_next_report(desk):
    desk.save("nilai.csv", HEADER, "1,Ali,A,80")
    assert "Follow-up Definitions Pupils 1" in page(desk.configure('language = "en"').run()).text
    assert "Tindak lanjut Keterangan Siswa 1" in page(desk.configure('language = "id"').run()).text


@pytest.mark.parametrize("score", ["0", "100", "-"])
def test_a_lone_pupil_without_attendance_or_temperature(desk, score):
    desk.configure("[scores]", 'blank = "unscored"').save("nilai.csv", "nis,kelas,nilai", f"1,A,{score}").run()
    for text in both(desk):
        assert "Data kehadiran tidak dikirim" in text
        assert "Data suhu tidak dikirim" in text
        assert "None" not in text


TYPED = [
    "<script>alert(1)</script>",
    "=1+1",
    "@SUM(A1)",
    "<r><t>x</r>",
    "a/b:[c]*?'",
    "{0} {{ 7*7 }}",
    "x" * 40,
    "x" * 41,
]


def test_what_people_typed_stays_text(desk, tmp_path):
    desk.save("nilai.csv", "nis,nama,kelas,mapel,nilai", *(f"{t},{t},{t},{t},70" for t in TYPED))
    desk.save("suhu.csv", "ruang,waktu,suhu_c", *(f"{t},0{hour}:00,35" for t in TYPED for hour in (8, 9))).run()
    html, sheets = page(desk), book(desk)
    assert not html.tags & {"script", "r", "src", "link"}
    assert all(typed in html.text for typed in TYPED)
    assert len([name for name in sheets.sheetnames if name.startswith("Leger ")]) == len(TYPED)
    assert {cell.data_type for sheet in sheets for row in sheet for cell in row} == {"s", "n"}
    rows = sheet_table(sheets["Remedial"])
    assert {(row["NIS"], row["Nama"], row["Kelas"], row["Mata pelajaran"]) for row in rows} == {(t,) * 4 for t in TYPED}
    assert ("'=1+1",) in desk.table("publik", "kelas")


def test_a_district_names_the_held_the_outdated_and_the_missing(district):
    for text in both(district):
        assert "belum ada hasilnya SMP Dahlia" in text
        assert "kiriman sebelumnya SMP Anggrek (kiriman ke-1)" in text
        assert "Belum mengirim: 1 sekolah SMP Kamboja" in text
        assert "Melly" not in text
    assert [(row["Sekolah"], row["Nilai"]) for row in page(district).table("sekolah")] == [
        ("SMP Anggrek", "0,0 61,3"),
        ("SMP Melati", "50,0 75,0"),
    ]
    assert {
        row["Sekolah"]: (row["Keadaan"], row["Rata-rata"]) for row in sheet_table(book(district)["Per sekolah"])
    } == {
        "SMP Anggrek": ("Ditahan, hasil lama", 61.3),
        "SMP Dahlia": ("Ditahan", None),
        "SMP Melati": ("Terbit", 75),
        "SMP Kamboja": ("Belum mengirim", None),
    }


@pytest.mark.parametrize(("name", "own"), [("Melati", "Mario"), ("Anggrek", "Anggi"), ("Dahlia", "baik")])
def test_a_schools_files_hold_nothing_of_the_others(district, tmp_path, name, own):
    school_report(district.day.publication(), f"smp {name.lower()}", tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == set(SCHOOL_FILES)
    text = " ".join(map(all_text, tmp_path.iterdir()))
    traces = ["Melati", "Mario", "Anggrek", "Anggi", "Dahlia", "baik", "Kamboja"]
    assert [trace for trace in traces if f" {trace}" in text] == [name, own]
    assert ("Ditahan karena galat" in text) == (name != "Melati")


def test_an_unknown_school_is_refused_with_the_nearest(district, tmp_path):
    with pytest.raises(UsageError, match="nearest: SMP Melati"):
        school_report(district.day.publication(), "SMP Melatti", tmp_path)


def test_a_report_on_request_says_when_newer_files_wait(desk, tmp_path):
    desk.save("nilai.csv", HEADER, "1,Ali,A,80").run().save("nilai.csv", HEADER, "1,Ali,A,800").run()
    assert [gap.tone for gap in day_report(desk.day, None, tmp_path)] == ["error"]
    assert "masih kiriman ke-1 Kiriman terbaru ditahan" in Page(tmp_path / "laporan.html").text


def test_what_does_not_fit_is_announced(school, tmp_path, monkeypatch):
    monkeypatch.setattr(day_page, "MOST_CLASSES", 3)
    monkeypatch.setattr(day_page, "MOST_NAMES", 5)
    monkeypatch.setattr(day_book, "MOST_LEGER_SCORES", 1_300)
    monkeypatch.setattr(day_book, "MOST_FOLLOW_UPS", 7)
    day_report(school.day, None, tmp_path)
    assert (tmp_path / "siswa.csv").read_bytes() == (school.day.exported / "siswa.csv").read_bytes()
    html, sheets = all_text(tmp_path / "laporan.html"), all_text(tmp_path / "laporan.xlsx")
    remedial = school.table("siswa", "tindak_lanjut").count(("remedial",))
    assert "Hanya 3 dari 4 yang dimuat di sini. Selengkapnya ada di ringkasan_kelas.csv" in html
    assert "Hanya 5 dari" in html
    assert "Leger dimuat untuk 2 dari 4 kelas" in sheets
    assert f"Hanya 7 dari {remedial} yang" in sheets


def test_the_trend_follows_one_school_and_reads_few_days(tmp_path, monkeypatch):
    desks = [Desk.at(tmp_path, DAY + timedelta(days)) for days in range(3)]
    desks[0].save("P/nilai.csv", "nis,kelas,mapel,nilai", "1,A,IPA,60").save(
        "Q/nilai.csv", "nis,kelas,mapel,nilai", "1,A,IPA,99"
    ).run()
    desks[2].save("P/nilai.csv", "nis,kelas,mapel,nilai", "1,A,IPA,11").run()
    for days in range(1, 1000):
        (desks[0].day.folder.day(DAY - timedelta(days)).archive).mkdir()
    opened, publication = [], Day.publication
    monkeypatch.setattr(Day, "publication", lambda day: opened.append(day) or publication(day))
    desks[1].save("p/nilai.csv", "nis,kelas,mapel,nilai", "1,A,ipa,80").run()
    assert page(desks[1]).rows["tren"] == [
        ["Rata-rata", "4 Nov 2026", "5 Nov 2026"],
        ["IPA", "60,0", "80,0"],
        ["Tuntas (%)", "0,0", "100,0"],
    ]
    assert len(set(opened)) <= trend.DAYS_SEARCHED + 1

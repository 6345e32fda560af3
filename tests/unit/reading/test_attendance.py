from datetime import date

import pytest

WEEK = {"school_days": ["senin", "selasa", "rabu", "kamis", "jumat"]}


def log(inbox, *days, **attendance):
    rows = "".join(f"{nis};{day};H\n" for nis, day in enumerate(days))
    return inbox.attendance(f"nis;tanggal;status\n{rows}", attendance=attendance)


def test_statuses_are_whole_words(inbox):
    known = {"h": "hadir", "Hadir.": "hadir", "IJIN": "izin", "Tanpa Keterangan": "alpa", "Sakit (S)": "sakit"}
    typed = [*known, "hilang", "", "tidak hadir", "S/I", "H?", "Sakit (A)", "."]
    result = inbox.attendance("nis,tanggal,status\n" + "".join(f"1,2026-11-04,{status}\n" for status in typed))
    assert result.rows("status") == list(known.values())
    assert result.errors == [("status_tak_dikenal", line) for line in range(7, 14)]


def test_status_outranks_keterangan(inbox):
    assert inbox.attendance("nis,tanggal,Keterangan,Status\n1,2026-11-04,demam,S\n").rows("status") == ["sakit"]


@pytest.mark.parametrize(
    "typed",
    [
        "2026/10/02",
        "20261002",
        "46297",
        "2 Okt 2026",
        "02-Oct-26",
        "Jum'at, 2 Oktober 2026",
        "Friday, October 2nd, 2026",
        "2 Oktober 2026 pukul 07.15 WIB",
        "2026-10-02 23:59:59.5",
        "2026-10-01T23:30:00Z",
        "2026/10/02 7:02:11 AM GMT+7",
        "2 Okt",
    ],
)
def test_one_date_in_any_spelling(inbox, typed):
    assert log(inbox, typed).rows("tanggal") == [date(2026, 10, 2)]


@pytest.mark.parametrize("typed", ["", "kemarin", "31/11/2026", "2026-13-01", "4", "07:00", "Oktober 2026", "Okt 26"])
def test_an_unreadable_date_holds(inbox, typed):
    assert log(inbox, typed).errors == [("tanggal_tak_terbaca", 2)]


@pytest.mark.parametrize(
    ("other", "setting", "meaning"),
    [
        ("28/10/2026", None, date(2026, 10, 3)),
        ("10/28/2026", "day-first", date(2026, 3, 10)),
        ("04.11.26", None, date(2026, 10, 3)),
        ("11/4/2026 7:00", None, date(2026, 3, 10)),
        ("2026-11-04", "day-first", date(2026, 10, 3)),
        ("2026-11-04", "month-first", date(2026, 3, 10)),
    ],
)
def test_the_order_is_settled_by_the_file_or_a_setting(inbox, other, setting, meaning):
    assert log(inbox, "03/10/2026", other, date_order=setting).rows("tanggal")[0] == meaning


def test_without_a_sign_of_the_order_only_ambiguous_dates_hold(inbox):
    assert log(inbox, "03/10/2026", "10/10/2026").errors == [("tanggal_ambigu", 2)]
    assert log(inbox, "28/10/2026", "10/28/2026", "03/10/2026").errors == [("urutan_tanggal_campur", 4)]


def test_one_file_does_not_settle_anothers_order(inbox):
    files = {f"kehadiran{n}.csv": f"nis,tanggal,status\n1,{day}/10/2026,H\n" for n, day in enumerate((28, 3))}
    assert inbox.read(files).found("tanggal_ambigu", "berkas") == ["kehadiran1.csv"]


def test_a_grids_marks(inbox):
    result = inbox.attendance("NIS,Nama,1,2,3,4,31,H,Ket\n1,Ani,L,✓,.,s,,2,demam\n2,Beni,L,-,,x,H,0,\n")
    assert result.rows("nis", "status") == [("1", "hadir"), ("1", "hadir"), ("1", "sakit")]
    assert result.rows("tanggal") == [date(2026, 11, day) for day in (2, 3, 4)]
    assert result.findings.select("aturan", "kolom").rows() == [
        ("bulan_dari_kiriman", None),
        ("tanggal_tak_terbaca", "31"),
        ("status_tak_dikenal", "4"),
    ]


@pytest.mark.parametrize(
    ("title", "month"),
    [
        ("Bulan: Oktober 2025", (2025, 10)),
        ("Bulan,: OKTOBER,,Tahun Pelajaran 2026/2027", (2026, 10)),
        ("Bulan: Oktober\nTahun: 2025", (2025, 10)),
        ("REKAP ABSENSI SEPTEMBER 2026\nDicetak 4 November 2026", (2026, 9)),
        ("Bulan: Oktober\nWali Kelas: Juli Astuti\nJl. Agus Salim", (2026, 10)),
        ("Periode: 1 - 31 Oktober 2026", (2026, 10)),
        ("Periode: 01/10/2026 s.d. 31/10/2026", (2026, 10)),
        ("Periode: 2026-10-01 - 2026-10-31", (2026, 10)),
        ("Bulan: 10/2026", (2026, 10)),
        ("Bulan: Januari", (2027, 1)),
        ("SMP 11 Maret", (2026, 11)),
    ],
)
def test_a_grids_month_comes_from_its_title(inbox, title, month):
    assert inbox.attendance(f"{title}\nNIS,Nama,1,2\n1,Ani,,H\n").rows("tanggal") == [date(*month, 2)]


def test_a_sheet_for_each_month(inbox):
    grid = [["NIS", 1, 2], [1, None, "H"]]
    assert inbox.attendance({"Okt": grid, "November": grid}).rows("tanggal") == [date(2026, 10, 2), date(2026, 11, 2)]


@pytest.mark.parametrize(
    "header",
    [
        "NIS,Nama,2 Nov,3 Nov",
        "NIS,Nama,Sen 2,3 (Sel)",
        "NIS,Nama,2026-11-02 00:00:00,2026-11-03 00:00:00",
        "NIS,Nama,Tanggal,\n,,2,3\n,,S,S",
    ],
)
def test_other_ways_to_head_the_days(inbox, header):
    result = inbox.attendance(f"{header}\n1,Ani,H,S\n")
    assert (result.rows("tanggal"), result.errors) == ([date(2026, 11, 2), date(2026, 11, 3)], [])


def test_a_grid_of_absences_needs_the_school_days(inbox):
    grid = "NIS,Nama,1,2,3,4,5,31\n1,Ani,,S,,,,\n2,Beni,,,,,,\n"
    assert inbox.attendance(grid).errors == [("hari_sekolah_diperlukan", None)]
    result = inbox.attendance(grid, attendance=WEEK | {"holidays": [date(2026, 11, 3)]})
    assert [(nis, day.day, status) for nis, day, status in result.rows("nis", "tanggal", "status")] == [
        ("1", 2, "sakit"),
        ("1", 4, "hadir"),
        ("2", 2, "hadir"),
        ("2", 4, "hadir"),
    ]


def test_among_grids_of_absences_an_empty_one_means_all_present(inbox):
    sheets = {"7A": [["NIS", 2], [1, "S"]], "7B": [["NIS", 2], [2, None]]}
    assert inbox.attendance(sheets, attendance=WEEK).rows("nis", "status") == [("1", "sakit"), ("2", "hadir")]


@pytest.mark.parametrize(
    "text",
    [
        "NIS,Tanggal,Jam Masuk,Jam Pulang\n1,2026-11-04,06:55,14:00\n2,2026-11-04,-,-\n",
        "NIS,Waktu Scan\n1,2026-11-04 06:55:10\n",
    ],
)
def test_in_a_scanners_log_a_time_of_arrival_means_present(inbox, text):
    result = inbox.attendance(text)
    assert (result.rows("nis", "tanggal", "status"), result.errors) == ([("1", date(2026, 11, 4), "hadir")], [])


def test_midnight_is_no_arrival_and_a_status_outranks_the_time(inbox):
    assert inbox.attendance("NIS,Tanggal,Jam Masuk\n1,2026-11-04,00:00:00\n").errors == [("status_tak_dikenal", 2)]
    assert inbox.attendance("NIS,Tanggal,Jam Masuk,Ket\n1,2026-11-04,06:55,S\n").rows("status") == ["sakit"]
    assert inbox.attendance("NIS,Tanggal,Jam Masuk,Alasan\n1,2026-11-04,06:55,S\n").errors == [("kolom_hilang", 1)]


@pytest.mark.parametrize(
    ("typed", "status"),
    [("Sakit (demam)", ["sakit"]), ("Terlambat 10 menit", ["terlambat"]), ("Pulang", ["hadir"]), ("Izin (telat)", [])],
)
def test_a_status_with_a_note(inbox, typed, status):
    assert inbox.attendance(f"nis,tanggal,status\n1,2026-11-04,{typed}\n").rows("status") == status


def test_a_recap_holds_alone_and_is_skipped_beside_the_records(inbox):
    recap = [["NIS", "Nama", "Hadir", "Sakit", "Izin", "Alpa", "Keterangan"], [1, "Ani", 20, 1, 0, 0]]
    assert inbox.attendance({"Rekap": recap}).errors == [("kolom_per_status", 1)]
    result = inbox.attendance({"Rekap": recap, "Harian": [["nis", "tanggal", "status"], [1, "2026-11-04", "H"]]})
    assert (result.rows("status"), result.errors) == (["hadir"], [])


def test_a_grid_that_runs_into_the_next_month_holds(inbox):
    assert inbox.attendance("Bulan: Oktober 2026\nnis,29,30,2,3\n1,H,H,H,S\n").errors == [("lintas_bulan", 2)]


@pytest.mark.parametrize("top", [",,{}\nnis,nama,1,2,3", "nis,nama,{}\n,,1,2,3"])
@pytest.mark.parametrize("counted", ["Pertemuan ke-", "TATAP MUKA", "Minggu ke"])
def test_a_grid_that_numbers_meetings_holds(inbox, top, counted):
    result = inbox.attendance(top.format(counted) + "\n7,Ani,H,H,S\n")
    assert ([rule for rule, _ in result.errors], result.rows("status")) == (["kolom_pertemuan"], [])
    assert inbox.attendance(top.format("Tanggal") + "\n7,Ani,H,H,S\n").rows("status") == ["hadir", "hadir", "sakit"]


def test_a_date_as_a_browser_writes_it(inbox):
    text = "nis,waktu,status\n1,Wed Nov 04 2026 07:00:00 GMT+0700 (Western Indonesia Time),H\n"
    assert inbox.attendance(text).rows("tanggal") == [date(2026, 11, 4)]


@pytest.mark.parametrize(
    "title",
    [["Hari/Tanggal : Selasa, 3 November 2026"], ["Hari, Tanggal", ":", "3 Nov 2026"], ["Tanggal", date(2026, 11, 3)]],
)
def test_a_days_list_takes_its_date_from_its_title(inbox, title):
    header = ["NIS", "Nama", "Keterangan"]
    result = inbox.attendance(
        {"S": [title, header, [1, "Ani", "H"], [], ["Tanggal: 04/11/2026"], header, [1, "Ani", "S"]]}
    )
    assert (result.rows("tanggal"), result.errors) == ([date(2026, 11, 3), date(2026, 11, 4)], [])
    assert result.found("tanggal_dari_judul") == [1, 5]


@pytest.mark.parametrize("title", ["DAFTAR HADIR", "Dicetak tanggal : 4 November 2026", "Tanggal Cetak : 2026-11-04"])
def test_a_list_with_no_date_of_its_own_holds(inbox, title):
    assert inbox.attendance(f"{title}\nNIS,Status\n1,H\n").errors == [("kolom_hilang", 2)]

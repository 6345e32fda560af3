from datetime import date

import pytest


def one_score(inbox, typed, **scores):
    return inbox.scores(f"nis;kelas;nilai\n1;A;{typed}\n", scores=scores)


@pytest.mark.parametrize(
    ("typed", "scale", "hundredths"),
    [
        ("82,5", 100, 8250),
        (" 82.50\u00a0", 100, 8250),
        ("82.125", 100, 8213),
        ("82.1249", 100, 8212),
        ("1.005", 100, 101),
        ("82.12499999999999", 100, 8213),
        ("100.00000000000001", 100, 10000),
        ("8.25E+01", 100, 8250),
        ("８２", 100, 8200),
        ("'82", 100, 8200),
        ("0", 100, 0),
        ("15", 20, 7500),
        ("20", 30, 6667),
        ("8 / 10", 20, 8000),
        ("7.00/8", 100, 8750),
        ("85%", 20, 8500),
    ],
)
def test_a_score_is_scaled_then_rounded_half_up(inbox, typed, scale, hundredths):
    result = one_score(inbox, typed, scale=scale)
    assert (result.rows("nilai", "kosong"), result.errors) == ([(hundredths, False)], [])


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("nilai_di_luar_rentang", ["100.004", "-0.001", "11/10", "0/0", "1e999"]),
        ("nilai_bukan_angka", ["NaN", "inf", "n/a", "B+", "8 0", "1.234,5", "80-85", "sakit"]),
        ("rumus_galat", ["#N/A", "#DIV/0!", "Err:502"]),
    ],
)
def test_a_wrong_score_is_reported_and_is_no_blank(inbox, rule, values):
    for typed in values:
        result = one_score(inbox, typed)
        assert (result.rows("nilai", "kosong"), result.errors) == ([(None, False)], [(rule, 2)]), typed


@pytest.mark.parametrize("typed", ["", " ", "-", "–", "None", '""'])
def test_a_blank_is_left_to_the_gate(inbox, typed):
    result = one_score(inbox, typed)
    assert (result.rows("nilai", "kosong"), result.findings.height) == ([(None, True)], 0)


def test_small_scores_warn_about_the_scale_of_their_own_file(inbox):
    files = {"nilai1.csv": "nis,kelas,nilai\n1,A,8\n2,A,10", "nilai2.csv": "nis,kelas,nilai\n3,A,8\n4,A,11"}
    assert inbox.read(files).found("skala_kecil", "berkas") == ["nilai1.csv"]
    assert inbox.read(files, scores={"scale": 20}).found("skala_kecil") == []


@pytest.mark.parametrize("typed", [" 00831 ", "'00831", '="00831"', "00831.0", "\u200b00831"])
def test_a_pupil_number_keeps_its_zeros_and_nothing_else(inbox, typed):
    assert inbox.scores(f"nis,kelas,nilai\n{typed},A,80\n").rows("nis") == ["00831"]


def test_rows_without_a_usable_pupil_number_or_class_are_dropped(inbox):
    result = inbox.scores("NIS,Nama,Rombel,Nilai\n1.21E+17,Ani,A,80\n2,Beni, ,70\n3,Caca,A,60\n")
    assert (result.rows("nis"), result.errors) == (["3"], [("nis_terpotong", 2), ("kelas_kosong", 3)])
    assert result.findings["kolom"].to_list() == ["NIS", "Rombel"]


def test_the_folder_is_the_school(inbox):
    text = "sekolah,nis,kelas,nilai\nsmpn-1,1,A,80\n,2,A,70\nSMPN 2,3,A,x\n"
    result = inbox.read({"SMPN 1/nilai.csv": text})
    assert set(result.rows("sekolah")) == set(result.findings["sekolah"]) == {"SMPN 1"}
    assert result.found("sekolah_berbeda") == [4]
    result = inbox.scores(text)
    assert (result.rows("sekolah"), result.findings["sekolah"].to_list()) == (["smpn-1", "", "SMPN 2"], ["SMPN 2"])


def test_one_exam_per_date_unless_the_exam_is_named(inbox):
    dated = inbox.scores("nis,kelas,tanggal,nilai\n1,A,3 Nov 2026,80\n2,A,2026-11-03,70\n1,A,,60\n")
    assert dated.rows("ujian", "tanggal") == [("2026-11-03", date(2026, 11, 3))] * 2 + [("", None)]
    assert inbox.scores("nis,kelas,tanggal,ujian,nilai\n1,A,3 Nov 2026,PTS,80\n").rows("ujian") == ["PTS"]


def test_google_forms(inbox):
    result = inbox.scores(
        "Timestamp,Total score,NIS,Kelas,Soal 1,Soal 1 [Score]\n11/3/2026 8:01:02,8.00 / 10,1,A,4,1 / 1"
    )
    assert (result.rows("ujian", "nilai"), result.errors) == ([("", 8000)], [])


def test_columns_of_numbers_beside_the_score_are_named(inbox):
    result = inbox.scores("nis,kelas,KKM,Tugas,Nilai Akhir\n1,A,75,70,80\n")
    assert (result.rows("nilai"), result.found("kolom_diabaikan", "kolom")) == ([8000], ["Tugas"])


def test_a_leger_lists_its_subjects(inbox):
    result = inbox.scores(
        "Urt,NISN,NIS,Kelas,L/P,KKM,Semester,IPA,,Sejarah,Hobi,Telp Ortu,Jumlah Nilai,Rata2,Ranking,S,I,A,%\n"
        "1,0099,1,A,L,75,1,80,70,60,Bola,081234567,210,70,1,0,0,0,100\n"
    )
    assert result.rows("mapel", "nilai") == [("IPA", 8000), ("Kolom I", 7000), ("Sejarah", 6000)]
    assert result.found("kolom_mapel", "rincian") == ["IPA, Kolom I, Sejarah"]
    assert result.found("mapel_tanpa_judul", "kolom") == ["Kolom I"]
    assert result.errors == []


def test_a_subject_blank_for_a_whole_class_is_not_taken(inbox):
    result = inbox.scores("nis,kelas,IPA,Sunda\n1,7A,80,70\n2,7 a,60,\n3,7B,50,-\n4,7B,x,\n5,7C,,\n")
    assert result.rows("nis", "mapel", "kosong") == [
        ("1", "IPA", False),
        ("1", "Sunda", False),
        ("2", "IPA", False),
        ("2", "Sunda", True),
        ("3", "IPA", False),
        ("4", "IPA", False),
        ("5", "IPA", True),
        ("5", "Sunda", True),
    ]
    assert result.found("mapel_tidak_diambil", "isi") == ["7B"]
    assert result.errors == [("nilai_bukan_angka", 5)]


def test_under_a_named_subject_the_columns_are_exams(inbox):
    result = inbox.scores("Mapel: IPA\nnis,kelas,UH 1,PTS\n1,A,80,70\n")
    assert result.rows("mapel", "ujian") == [("IPA", "UH 1"), ("IPA", "PTS")]


def test_a_pupils_fault_is_reported_once_in_a_leger(inbox):
    assert inbox.scores("nis,nama,kelas,IPA,IPS\n,Ani,A,80,70\n2,Beni,A,60,50\n").errors == [("nis_kosong", 2)]


def test_a_formula_error_is_no_pupil_number_and_no_class(inbox):
    result = inbox.scores("nis,nama,kelas,nilai\n#REF!,Ani,A,80\n2,Beni,#N/A,70\n0,0,A,0\n#N/A,#N/A,A,\n")
    assert (result.errors, result.found("baris_dilewati")) == ([("rumus_galat", 2), ("rumus_galat", 3)], [4, 5])


def test_a_column_of_marks_called_ujian_names_no_exams(inbox):
    result = inbox.scores("nis,kelas,Ujian,Nilai Akhir\n1,A,78,80\n2,A,9,70\n")
    assert (result.rows("ujian"), result.found("kolom_diabaikan", "kolom")) == (["", ""], ["Ujian"])
    assert inbox.scores("nis,kelas,ujian,nilai\n1,A,1,80\n1,A,2,70\n").rows("ujian") == ["1", "2"]
    assert inbox.scores("nis,kelas,Tugas,Ujian\n1,A,78,80\n").rows("mapel") == ["Tugas", "Ujian"]


def test_a_class_whose_sheet_has_no_scores_yet_does_not_vanish(inbox):
    header = ["nis", "IPA"]
    result = inbox.scores({"7A": [header, [1, 80]], "7B": [header, [2]], "7C": [["nis", "Alamat"], [3]]})
    assert result.rows("kelas", "kosong") == [("7A", False), ("7B", True)]
    assert result.found("lembar_dilewati", "lembar") == ["7C"]


def test_a_roster_beside_the_scores_needs_no_class(inbox):
    result = inbox.scores({"7A": [["nis", "nilai"], [1, 80]], "Siswa": [["nis", "Alamat"], [1, "Jl. Mawar"]]})
    assert (result.rows("nilai"), result.errors) == ([8000], [])


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Usia Siswa", 13, 12),
        ("Thn Masuk", 25, 26),
        ("Berat Badan", 41, 52),
        ("Tdk Hadir", 30, 0),
        ("Days Absent", 30, 0),
        ("Hari Efektif", 92, 92),
        ("IPA KKM", 75, 75),
        ("Lulus SD", 2025, 2026),
        ("Kartu", "0012345678", "0012345679"),
        ("Cabut", 2, 0),
    ],
)
def test_other_numbers_in_a_leger_are_no_subjects(inbox, header, first, second):
    result = inbox.scores(f"nis,kelas,{header},IPA\n1,A,{first},80\n2,A,{second},70\n")
    assert (result.rows("mapel"), result.errors) == (["IPA", "IPA"], [])


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Teknik Alat Berat", 80, 70),
        ("IPS KKM 75", 80, 70),
        ("Fisika", 15, 20),
        ("Nahwu", 15, 45),
        ("Nahwu", "8/10", 9),
    ],
)
def test_a_subject_with_an_odd_name_or_low_scores_stays_one(inbox, header, first, second):
    result = inbox.scores(f"nis,kelas,{header},IPA\n1,A,{first},80\n2,A,{second},70\n")
    assert result.rows("mapel") == [header, "IPA"] * 2


def test_a_column_left_out_for_its_small_numbers_is_named(inbox):
    assert inbox.scores("nis,kelas,Cabut,IPA\n1,A,2,80\n2,A,0,70\n").found("kolom_hitungan", "kolom") == ["Cabut"]
    assert inbox.scores("nis,kelas,Nahwu,IPA\n1,A,7,8\n2,A,9,6\n").rows("mapel") == ["Nahwu", "IPA"] * 2


@pytest.mark.parametrize(
    ("headers", "cells"), [("Benar,Nilai PG,Nilai Essai,Total", "30,60,20,80"), ("Total Nilai", "80"), ("NA", "80")]
)
def test_a_total_is_the_score_where_only_its_parts_stand_beside_it(inbox, headers, cells):
    assert inbox.scores(f"nis,kelas,{headers}\n1,A,{cells}\n").rows("mapel", "nilai") == [("", 8000)]


def test_a_forms_questions_may_end_in_a_colon_and_have_scores_of_their_own(inbox):
    result = inbox.scores(
        "Timestamp,Total score,NIS :,NIS : [Score],Kelas,Kelas [Score],Kelas [Feedback]\n"
        "2026/11/04 8:01:02 AM GMT+7,8.00 / 10,1,-- / 0,7A,-- / 0,\n"
    )
    assert (result.rows("nis", "kelas", "nilai"), result.errors) == ([("1", "7A", 8000)], [])


@pytest.mark.parametrize("header", ["Skor (0-40)", "Nilai (maks. 40)", "IPA (skala 40)"])
def test_a_header_may_state_its_own_scale(inbox, header):
    result = inbox.scores(f"nis,kelas,{header}\n1,A,32\n2,A,\n3,A,7/10\n4,A,41\n")
    assert (result.rows("nilai"), result.errors) == ([8000, None, 7000, None], [("nilai_di_luar_rentang", 5)])


@pytest.mark.parametrize("headers", ["Skor,Skor Maksimal", "Score,Out of", "Skor,SKOR MAKS."])
def test_a_column_may_give_each_exams_highest_mark(inbox, headers):
    rows = ["1,IPA,32,40", "2,IPA,,40", "1,IPS,30,50", "1,PAI,70,100", "3,IPA,7/10,40", "4,IPA,41,40", "5,IPA,10,"]
    result = inbox.scores("\n".join([f"kelas,nis,mapel,{headers}", *(f"A,{row}" for row in rows)]))
    assert result.rows("nilai") == [8000, None, 6000, 7000, 7000, None, 2500]
    assert result.errors == [("nilai_di_luar_rentang", 7)]


def test_a_highest_mark_holds_for_its_own_file_only(inbox):
    files = {"nilai_a.csv": "nis,kelas,skor,skor maks\n1,A,32,40\n", "nilai_b.csv": "nis,kelas,skor\n2,A,32\n"}
    assert inbox.read(files).rows("nilai") == [8000, 3200]


@pytest.mark.parametrize(
    "table",
    [
        "nis,kelas,Nilai{},Skor Maksimal\n1,A,32,40\n2,A,20,40\n",
        "nis,kelas,IPA{},Nilai Maksimum\n1,A,32,40\n2,A,20,40\n",
        "nis,kelas,Skor{},Skor Maksimal\n1,A,32,40\n2,A,20,25\n",
        "Skor Maksimal : 40\nnis,kelas,Skor{}\n1,A,32\n2,A,20\n",
    ],
)
def test_scores_that_may_be_out_of_a_stated_mark_hold_until_their_header_says(inbox, table):
    assert inbox.scores(table.format("")).errors == [("skala_ambigu", None)]
    for scale, scores in ((" (0-40)", [8000, 5000]), (" (0-100)", [3200, 2000])):
        result = inbox.scores(table.format(scale))
        assert (result.rows("nilai"), result.errors) == (scores, [])


@pytest.mark.parametrize(
    "table",
    [
        "nis,kelas,Nilai,Skor Maksimal\n1,A,80,40\n2,A,35,40\n",
        "nis,kelas,Nilai,Skor Maksimal\n1,A,80,100\n2,A,35,100\n",
        "nis,kelas,IPA,Nilai Minimal,Nilai Maksimal\n1,A,80,60,90\n2,A,35,30,85\n",
        "Skor Maksimum : 80\nSkor Minimum : 35\nnis,kelas,Skor\n1,A,80\n2,A,35\n",
    ],
)
def test_a_highest_mark_that_cannot_be_the_scale_changes_nothing(inbox, table):
    result = inbox.scores(table)
    assert (result.rows("nilai"), result.errors) == ([8000, 3500], [])


def test_beside_several_subjects_the_final_score_is_their_average(inbox):
    text = "nis,kelas,IPA,B. Inggris,Nilai Akhir\n1,A,80,70,75\n"
    assert inbox.scores(text).rows("mapel", "nilai") == [("IPA", 8000), ("B. Inggris", 7000)]
    assert inbox.scores(text, columns={"nilai": {"nilai": "Nilai Akhir"}}).rows("nilai") == [7500]
    assert inbox.scores("nis,kelas,Agama,Pendidikan Ibu,Materi,Nilai\n1,A,Islam,S1,Gaya,75\n").rows("nilai") == [7500]


def test_long_pupil_numbers_that_a_workbook_has_rounded_hold(inbox):
    def sheet(*numbers):
        return {"S": [["nis", "kelas", "nilai"], *([number, "A", 80] for number in numbers)]}

    assert inbox.scores(sheet(121232010001230001, 121232010001230002)).found("nis_terpotong") == [2, 3]
    assert inbox.scores(sheet("121232010001231000", "121232010001231001")).errors == []


def test_a_class_without_its_grade_takes_it_from_tingkat(inbox):
    result = inbox.scores("nis,tingkat,kelas,IPA\n1,7,A,80\n2,8,A,70\n3,X,IPA 1,60\n4,7,VII B,60\n5,7,7C,60\n")
    assert result.rows("kelas") == ["7 A", "8 A", "X IPA 1", "VII B", "7C"]

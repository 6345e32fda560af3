"""The words that schools' files use, as data. Spellings are compared by `squash`."""

import re
import unicodedata

import polars as pl

from statujian.domain.kinds import Kind

_NIS = (
    "nis, nipd, no induk, nomor induk, induk, no induk siswa, nomor induk siswa, nomor induk peserta didik, "
    "no induk peserta didik, no nis, nomor nis, nis siswa, nis lokal, nis/nipd, nipd/nis, nism, "
    "student id, student number, student no, pupil id, pupil number",
    "nisn, nomor induk siswa nasional, no nisn, nisn siswa, nis/nisn, nisn/nis, no induk/nisn, nomor induk/nisn",
    "kode, kode siswa, id siswa, siswa id, nomor siswa, no siswa, student code, code",
    "no peserta, nomor peserta, no ujian, nomor ujian, no peserta ujian, nomor peserta ujian, id number",
    "id",
)
_NAME = (
    "nama, nama siswa, nama peserta didik, nama lengkap, nama lengkap siswa, nama siswa/i, nama murid, nama peserta, "
    "nama santri, nama pd, name, student name, pupil name, full name",
    "siswa, peserta didik, murid, student, pupil",
)
_CLASS = (
    "kelas, kls, rombel, rombel saat ini, rombongan belajar, nama kelas, nama rombel, kelas/rombel, class, class name",
)
_SCHOOL = ("sekolah, nama sekolah, satuan pendidikan, madrasah, nama madrasah, school, school name",)
_DATE = "tanggal, tgl, hari/tanggal, hari/tgl, date"
_MOMENT = "timestamp, cap waktu, stempel waktu, tanggal waktu, tanggal dan waktu, tanggal jam, date time"
_SCAN = "waktu scan, tanggal scan, waktu absen, waktu presensi, waktu masuk, waktu datang, check in, scan masuk"
# A scanner's log has no status. A time under one of these says that the pupil came.
ARRIVAL = f"jam masuk, jam datang, jam hadir, jam scan, jam absen, time in, {_SCAN}"
ARRIVAL_TIME = r"(?:^|[ T])(?:0?[1-9]|1[0-9]|2[0-3])[:.][0-5][0-9]"
LIKE_A_STATUS = re.compile(r"status|^ket|alasan|kehadiran|izin|sakit|^absen(si)?$|kategori|tipe|type|jenis(?!kel)")

# The contract's column → its headers, in ranks. A header of an earlier rank outranks one of a later rank.
HEADERS: dict[Kind, dict[str, tuple[str, ...]]] = {
    Kind.SCORES: {
        "nis": _NIS,
        "nama": _NAME,
        "kelas": _CLASS,
        "sekolah": _SCHOOL,
        "mapel": ("mapel, mata pelajaran, matpel, pelajaran, nama mapel, nama mata pelajaran, bidang studi, subject",),
        "ujian": ("ujian, nama ujian, jenis ujian, jenis penilaian, penilaian, asesmen, exam, assessment",),
        "tanggal": (f"{_DATE}, tanggal ujian, tgl ujian, tanggal penilaian, exam date",),
        "nilai": ("nilai, nilai akhir, skor, skor akhir, nilai siswa, score, final score, mark, marks",),
        "maksimal": (
            "skor maksimal, skor maksimum, skor maks, skor max, max score, maximum score, max marks, max points, "
            "points possible, out of",
            "nilai maksimal, nilai maksimum, nilai maks, nilai max",
        ),
    },
    Kind.ATTENDANCE: {
        "nis": _NIS,
        "nama": _NAME,
        "kelas": _CLASS,
        "sekolah": _SCHOOL,
        "tanggal": (
            f"{_DATE}, tanggal absen, tanggal absensi, tanggal presensi, tanggal kehadiran",
            _MOMENT,
            f"waktu, {_SCAN}",
        ),
        "status": (
            "status, status kehadiran, status absensi, status presensi, status absen, attendance status",
            "kehadiran, presensi, absensi, keterangan kehadiran, attendance",
            "keterangan, ket, remark, remarks",
        ),
    },
    Kind.TEMPERATURE: {
        "sekolah": _SCHOOL,
        "ruang": ("ruang, ruangan, nama ruang, ruang kelas, room", "lokasi, location", "kelas, class"),
        "tanggal": (_DATE,),
        "waktu": (f"waktu, {_MOMENT}, created at", "jam, pukul, time"),
        "suhu_c": (
            "suhu c, suhu, suhu ruang, suhu ruangan, suhu udara, temperatur, temperatur c, temperature, temperature c, "
            "temp, temp c, celsius, temperature celsius, air temperature",
            "suhu f, temperature f, temp f, fahrenheit, temperature fahrenheit",
        ),
    },
}

STATUSES = {
    "hadir": "hadir, h, masuk, present, tepat waktu, hadir tepat waktu, on time, datang, pulang, check in, check out",
    "terlambat": "terlambat, telat, hadir terlambat, late",
    "dispensasi": "dispensasi, dispen",
    "sakit": "sakit, s, sick, ill",
    "izin": "izin, i, ijin, excused",
    "alpa": "alpa, a, alfa, alpha, tanpa keterangan, tanpa ket, tk, bolos, mangkir, absent, unexcused",
}
TICKS = (".", "·", "•", "●", "✓", "✔", "√", "✅", "☑", "v")
DAYS_OFF = ("l", "libur", "minggu", "ahad")
BLANKS = ("-", "--", "–", "—", "none")

MONTHS = {
    spelling: number
    for number, spellings in enumerate(
        (
            "januari january jan",
            "februari pebruari february feb peb",
            "maret march mar mrt",
            "april apr",
            "mei may",
            "juni june jun",
            "juli july jul",
            "agustus august agu agt ags agus agst aug",
            "september sep sept",
            "oktober october okt oct",
            "november nopember nov nop",
            "desember december des dec",
        ),
        1,
    )
    for spelling in spellings.split()
}
WEEKDAYS = ("senin", "selasa", "rabu", "kamis", "jumat", "sabtu", "minggu")

ASIDE = r"\s*[(\[].*"

# The patterns below match a whole squashed header.
SERIAL = re.compile(r"no|nomor|nomer|(no|nomor)?(urut|urt|absen|abs|presensi)|number|index")
REMARK = re.compile(r"(keterangan|catatan|predikat|deskripsi|komentar|note|remark|comment)\w*|ket|status|pred|huruf")
# An exam app gives the parts of one score, and then the score.
PART = re.compile(r"(nilai|skor)?(pg|pilgan|pilihanganda|objektif|isian|ess?a[iy]|uraian|jodoh)")
WHOLE = re.compile(r"(nilai|skor)?total(nilai|skor|score)?|na|nr|nilai(raport?|ujian|ulangan|test?|angka)")
NO_SUBJECT = re.compile(
    rf"{SERIAL.pattern}|{REMARK.pattern}|"
    r"lp|pl|jk|jeniskelamin|gender|sex|umur|usia|age|nik|npsn|ttl|(no|nomor)?(hp|wa|telp|telepon)|phone|"
    r"tingkat|grade|angkatan|fase|kelompok|sesi|ruang|smt|term|year|timestamp|capwaktu|stempelwaktu|waktu|durasi|"
    r"[sia]|sakit|izin|ijin|alpa|alfa|alpha|tanpaketerangan|tk|h|hadir|tidakhadir|terlambat|sick|excused|absent|"
    r"benar|salah|kosong|bobot|poin|na|nr|rt|rt2|rapor|raport|mean|sum|"
    r"(nilai|skor)?(min|maks|max)(imal|imum)?|"
    r"(nilai|skor)?(jumlah|jml|jlh|total|rata|rerata|average|avg|tertinggi|terendah)\w*|\w+(ratarata|average|total)|"
    r"(kkm|kktp|kbm|semester|tahun|peringkat|rank|rangk|juara|persen|prosen|kehadiran|ketidakhadiran|absensi|attendance"
    r"|tanggal|tgl|kode|nomor|unnamed)\w*|"
    r"sem|rw|iq|tb|bb|skt|izn|alp|\w*(anakke|hariefektif)\w*|"
)
# These words say that a column counts or measures something else. Some only as its first: `Alat Berat` is a subject.
NO_SUBJECT_WORD = re.compile(
    r"(?i)^%|^\W*(?:no|id|pin|wa|thn?|tahun|tinggi|berat|lingkar|height|weight|jarak|lintang|bujur|penghasilan|posisi|"
    r"position|hari|days?|late|benar|salah|durasi|sakit|izin|ijin)(?![a-z])|"
    r"(?<![a-z])(?:nis|nisn|nik|umur|usia|age|year|lahir|birth|hp|telp|telepon|phone|saudara|urut|urutan|peringkat|"
    r"rank|rang?king|hadir|kehadiran|alpa|alfa|alpha|absen|bolos|terlambat|telat|absent|absences?|pelanggaran|"
    r"jumlah|jml|total|rata|rerata|(?:kkm|kktp|kbm|benar|salah|sakit|izin|ijin)$)(?![a-z])"
)
SUBJECT = re.compile(
    r"(nilai)?(ip(a|s|as)|mtk|mat|mat(ematika|h)\w*|b(ahasa|hs)?(ind|ing|arab|jawa|sunda|daerah)\w*|p?pkn|pai(bp)?|"
    r"pjok|penjas\w*|pendidikan(agama|pancasila|jasmani)\w*|agamaislam|seni(budaya|rupa|musik|tari)?|sb(k|dp)|mulok|"
    r"sejarah\w*|prakarya|informatika|tik|fisika|kimia|biologi|ekonomi|geografi|sosiologi|english|science)"
)
EXAM = re.compile(r"(nilai)?(uh|ph|pts|pas|pat|uts|uas|sts|sas|tugas)\d*")

# The patterns below match the start of a cell. A summary stands beside figures; a caption does not.
SUMMARY = (
    r"(?i)^\W*(?:(?:nilai|skor|siswa|peserta didik|yang|yg)\s+)*"
    r"(?:banyak(?:nya)?|laki-laki|perempuan|rata[\W_]*(?:2|rata)|rerata|rataan|jumlah|jml|(?:sub|grand)?\s?total|"
    r"tertinggi|terendah|terbesar|terkecil|maksim(?:um|al)|minim(?:um|al)|maximum|simpangan|standar|std|stdev|"
    r"daya serap|ketuntasan|(?:tidak |belum )?tuntas|persentase|prosentase|presentase|kkm|kktp|"
    r"average|highest|lowest|count)\b"
    # These start names too, so they count only alone.
    r"|^\W*(?:(?:nilai\s+)?(?:rata²?|median|modus)(?:\s+(?:nilai\b|kelas\b|\().*)?|"
    r"nilai\s+(?:max|min)|maks|mean|avg|sum)\W*$"
)
SUMMARY_OR_NAME = r"(?i)^(?:max|min)\W*$"
STAFF_NUMBER = r"(?i)^(?:nip|niy|nuptk|nbm)\b|^(?:19|20)[0-9]{16}$"
CAPTION = (
    r"(?i)^\W*(?:mengetahui|menyetujui|kepala|kepsek|wali|guru|pengawas|nip|niy|nuptk|ttd|tanda tangan|catatan|ket|"
    r"keterangan|dicetak|diunduh|halaman|sumber|daftar|rekap\w*|leg+er|kelas|rombel|mapel|mata pelajaran|bulan|"
    r"semester|tahun|sd|sdn|smp|smpn|sma|sman|smk|smkn|mts|mtsn|notes?|page|printed|class|subject)\b"
    rf"|:|\b(?:{'|'.join(MONTHS)})\s+[0-9]{{4}}$"
)


def could_be_a_subject(header: str) -> bool:
    header = re.sub(ASIDE, "", header)
    return not (NO_SUBJECT.fullmatch(squash(header)) or NO_SUBJECT_WORD.search(header))


def squash(text: str) -> str:
    """Without case, spacing and punctuation: `N I S` and `nis.` are one word."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def squashed(text: pl.Expr) -> pl.Expr:
    """`squash`, for a column."""
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[^\pL\pN]", "")


def spellings(listed: str) -> list[str]:
    return [squash(spelling) for spelling in listed.split(",")]


STATUS_OF = {spelling: status for status, listed in STATUSES.items() for spelling in spellings(listed)}

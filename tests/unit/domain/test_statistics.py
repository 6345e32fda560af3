"""Random districts, against the contract's formulas written out with `fractions` and `statistics`."""

import statistics
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from math import floor
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statujian.domain.exact import root_half_up
from statujian.domain.grades import bands
from statujian.settings import Scores
from tests.support import Desk

DATES = ("2026-11-02", "2026-11-03", "2026-11-04")
SUBJECTS = ("IPA", "Matematika")


class Pupil(NamedTuple):
    school: str
    group: str
    scores: dict
    days: dict


hundredths = st.one_of(st.integers(0, 10_000), st.sampled_from([0, 7000, 7499, 7500, 8400, 9300, 10_000]), st.none())
pupils = st.builds(
    Pupil,
    school=st.sampled_from(["SMP 2", "SMP 10"]),
    group=st.sampled_from(["7A", "7B"]),
    scores=st.dictionaries(st.sampled_from(SUBJECTS), hundredths, min_size=1),
    days=st.dictionaries(st.sampled_from(DATES), st.sampled_from(["hadir", "terlambat", "sakit", "alpa"])),
)


def rounded(value, decimals):
    return str(Decimal(floor(Fraction(value) * 10**decimals + Fraction(1, 2))).scaleb(-decimals))


def deviation(scores):
    variance = statistics.variance(scores)
    with localcontext(prec=60):
        root = (Decimal(variance.numerator) / variance.denominator).sqrt()
    return str(root.quantize(Decimal("0.01"), ROUND_HALF_UP))


def score_figures(members, subject, kkm):
    scores = [Fraction(p.scores[subject], 100) for p in members if p.scores[subject] is not None]
    figures = dict.fromkeys(["rata_nilai", "terendah", "q1", "median", "q3", "tertinggi", "persen_tuntas"], "")
    if scores:
        inner = statistics.quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3
        spread = [rounded(value, 2) for value in (min(scores), *inner, max(scores))]
        passed = Fraction(100 * sum(score >= kkm for score in scores), len(scores))
        figures = dict(zip(figures, [rounded(statistics.mean(scores), 1), *spread, rounded(passed, 1)], strict=True))
    counts = {"jumlah_siswa": str(len(members)), "jumlah_nilai": str(len(scores)), "kkm": rounded(kkm, 1)}
    return figures | counts | {"simpangan_baku": deviation(scores) if len(scores) > 1 else ""}


def attendance_figures(members, everyone, unrecorded):
    present = recorded = missing = 0
    in_doubt = False
    for pupil in members:
        schoolmates = [other for other in everyone if other.school == pupil.school]
        dates = {day for other in schoolmates if other.group == pupil.group for day in other.days}
        sides = {status in ("hadir", "terlambat") for other in schoolmates for status in other.days.values()}
        present += sum(status in ("hadir", "terlambat") for status in pupil.days.values())
        recorded += len(pupil.days)
        missing += len(dates) - len(pupil.days)
        in_doubt |= len(dates) > len(pupil.days) and len(sides) < 2 and unrecorded == "unknown"
    present += missing if unrecorded == "hadir" else 0
    counted = recorded + (0 if unrecorded == "unknown" else missing)
    return {
        "persen_hadir": rounded(Fraction(100 * present, counted), 0) if counted and not in_doubt else "",
        "tak_tercatat": str(missing) if recorded + missing else "",
    }


@settings(max_examples=40)
@given(st.lists(pupils, min_size=1, max_size=40), st.sampled_from(["unknown", "hadir", "alpa"]), st.booleans())
def test_every_level_matches_the_formulas(everyone, unrecorded, batch_per_school):
    kkm = {"IPA": 75, "Matematika": 70}
    with TemporaryDirectory() as root, patch("statujian.storage.spool.BATCH_ROWS", 1 if batch_per_school else 10**6):
        desk = Desk.at(root).configure(
            'scores = { blank = "unscored", kkm_per_subject = { matematika = 70 } }',
            f'attendance.unrecorded = "{unrecorded}"',
        )
        scores = (
            f"{p.school},{nis},{p.group},{subject},{'' if score is None else Decimal(score).scaleb(-2)}"
            for nis, p in enumerate(everyone, 1)
            for subject, score in p.scores.items()
        )
        days = (f"{p.school},{nis},{day},{s}" for nis, p in enumerate(everyone, 1) for day, s in p.days.items())
        desk.save("nilai.csv", "sekolah,nis,kelas,mapel,nilai", *scores)
        desk.save("kehadiran.csv", "sekolah,nis,tanggal,status", *days).run()

        for table, keys in (("kelas", ("sekolah", "kelas")), ("sekolah", ("sekolah",)), ("umum", ())):
            groups = defaultdict(list)
            for pupil in everyone:
                for subject in pupil.scores:
                    groups[*pupil[: len(keys)], subject].append(pupil)
            rows = {tuple(row[key] for key in (*keys, "mapel")): row for row in desk.table(f"ringkasan_{table}")}
            assert list(rows) == sorted(groups, key=lambda key: (key[0] == "SMP 10", key))
            for key, members in groups.items():
                subject = key[-1]
                expected = score_figures(members, subject, kkm[subject])
                expected |= attendance_figures(members, everyone, unrecorded)
                assert {column: rows[key][column] for column in expected} == expected

        for nis, subject, rank in desk.table("siswa", "nis", "mapel", "peringkat"):
            pupil = everyone[int(nis) - 1]
            own = pupil.scores[subject]
            rivals = [other.scores.get(subject) or 0 for other in everyone if other[:2] == pupil[:2]]
            assert rank == ("" if own is None else str(1 + sum(rival > own for rival in rivals)))


@given(st.integers(1, 5000), st.integers(1, 10**15), st.integers(-1, 1))
def test_a_root_on_either_side_of_a_half_rounds_exactly(nearest, scale, nudge):
    ratio = pl.DataFrame(
        {"a": [(2 * nearest - 1) ** 2 * scale + nudge], "b": [4 * scale]}, dict.fromkeys("ab", pl.Int128)
    )
    assert root_half_up(*ratio).item() == (nearest - 1 if nudge < 0 else nearest)


@pytest.mark.parametrize(("kkm", "good", "best"), [(75, 84, 93), (60, 74, 88), (64, 77, 89)])
def test_bands_follow_the_ministrys_guide(kkm, good, best):
    assert bands(Decimal(kkm), Scores()) == {"A": best, "B": good, "C": kkm, "D": 0}


def test_settings_can_replace_the_bands(desk):
    desk.configure("[scores]", "kkm = 66", "bands = { Berkembang = 0, Mahir = 86, Cakap = 66 }")
    desk.save("nilai.csv", "nis,kelas,nilai", "1,A,86", "2,A,85.99", "3,A,65.99").run()
    assert desk.table("siswa", "predikat", "tindak_lanjut") == [
        ("Mahir", "pengayaan"),
        ("Cakap", ""),
        ("Berkembang", "remedial"),
    ]


def test_temperatures_round_once_and_a_repeat_counts_once(desk):
    desk.save("nilai.csv", "nis,kelas,nilai", "1,A,80").configure("temperature.comfort_max = 25")
    desk.save(
        "suhu.csv", "ruang,waktu,suhu_c", "R10,08:00,25.046", "R2,08:00,25", "r 2,08:00,25", "R2,09:00,25.1"
    ).run()
    assert desk.table("ringkasan_suhu", "ruang", "jumlah_catatan", "rata_suhu", "suhu_maks", "di_luar_batas") == [
        ("R2", "2", "25.1", "25.10", "1"),
        ("R10", "1", "25.0", "25.05", "1"),
    ]

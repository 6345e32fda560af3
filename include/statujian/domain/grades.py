"""Pass marks, letter grades and what each pupil needs next. Scores here are hundredths."""

from decimal import Decimal
from math import floor

import polars as pl

from statujian.domain.frames import distinct_values, places_among
from statujian.domain.labels import name_key
from statujian.domain.rows import HIGHEST_SCORE
from statujian.domain.spellings import distinct, look_up
from statujian.settings import Scores

FOLLOW_UP = pl.Enum(["susulan", "remedial", "pengayaan"])

_UNSCORED = HIGHEST_SCORE + 1


def pass_mark(subject: str, settings: Scores) -> Decimal:
    by_subject = {name_key(name): mark for name, mark in settings.kkm_per_subject.items()}
    return by_subject.get(name_key(subject), settings.kkm)


def pass_marks(subjects: pl.Series, settings: Scores) -> pl.Series:
    marks = {subject: int(pass_mark(subject, settings) * 100) for subject in distinct(subjects)}
    return look_up(subjects, marks, pl.Int16()).alias("kkm")


def bands(kkm: Decimal, settings: Scores) -> dict[str, Decimal]:
    """Each grade's lowest score, best first. By default as in the ministry's 2017 assessment guide."""
    if settings.bands:
        return dict(sorted(settings.bands.items(), key=lambda band: band[1], reverse=True))
    good = floor(kkm + (100 - kkm) / 3) + 1
    best = floor(good + Decimal(100 - good) / 2) + 1
    return {"A": Decimal(best), "B": Decimal(good), "C": kkm, "D": Decimal(0)}


def graded(scores: pl.Series, marks: pl.Series, settings: Scores) -> pl.DataFrame:
    """`predikat` and `tindak_lanjut` of scores beside their `pass_marks`. Few scores exist, so each is graded once."""
    present = distinct_values(marks)
    scales = [_scale(mark, settings) for mark in present] or [_scale(0, settings)]
    rows: pl.Series = places_among(present, marks) * (_UNSCORED + 1) + scores.fill_null(_UNSCORED).cast(pl.UInt32)
    return pl.concat(scales, rechunk=True)[rows]


def _scale(mark: int, settings: Scores) -> pl.DataFrame:
    """A row for each score from 0 up, then one for no score."""
    score, floors = pl.int_range(_UNSCORED + 1), bands(Decimal(mark) / 100, settings)
    band = pl.sum_horizontal((score < int(lowest * 100)).cast(pl.UInt32) for lowest in floors.values())
    follow_up = (
        pl.when(score == _UNSCORED)
        .then(pl.lit("susulan", FOLLOW_UP))
        .when(score < mark)
        .then(pl.lit("remedial", FOLLOW_UP))
        .when(band == 0)
        .then(pl.lit("pengayaan", FOLLOW_UP))
    )
    grade = pl.lit(pl.Series(list(floors), dtype=pl.Categorical)).gather(pl.when(score < _UNSCORED).then(band))
    return pl.select(predikat=grade, tindak_lanjut=follow_up)

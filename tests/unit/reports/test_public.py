from decimal import ROUND_HALF_UP, Decimal

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from statujian.domain.disclosure import public_figures

MIXED = [60, 70, 80, 90]


def publish(desk, classes):
    rows = [
        f"{school},{name},{name}{n},{score}"
        for (school, name), scores in classes.items()
        for n, score in enumerate(scores)
    ]
    desk.save("nilai.csv", "sekolah,kelas,nis,nilai", *rows).run()
    shown = desk.table("publik", "sekolah", "kelas", "jumlah_nilai", "rata_nilai", "persen_tuntas")
    return {school + name: figures for school, name, *figures in shown}


def test_a_small_class_takes_the_next_smallest_with_it(desk):
    shown = publish(desk, {("P", "a"): MIXED, ("P", "b"): MIXED * 4, ("P", "c"): MIXED * 3})
    assert shown == {"P": ["32", "75.0", "50.0"], "Pa": [""] * 3, "Pb": ["16", "75.0", "50.0"], "Pc": [""] * 3}
    assert not {"nis", "nama", "terendah", "tertinggi", "median"} & desk.table("publik")[0].keys()


def test_the_classes_of_a_hidden_school_do_not_add_up_to_it(desk):
    shown = publish(desk, {("P", "a"): MIXED, ("Q", "a"): MIXED * 3, ("Q", "b"): MIXED * 3, ("R", "a"): MIXED * 7})
    assert [name for name, figures in shown.items() if any(figures)] == ["", "R", "Ra"]


def test_a_class_in_which_all_fail_keeps_that_to_itself(desk):
    shown = publish(desk, {("P", "a"): [60] * 10, ("P", "b"): MIXED * 3, ("P", "c"): MIXED * 4})
    assert [shown[name][1:] for name in ("Pa", "Pb", "Pc")] == [["60.0", ""], ["75.0", ""], ["75.0", "50.0"]]


def test_the_smallest_group_is_a_setting(desk):
    desk.configure("[report]", "smallest_public_group = 4")
    assert publish(desk, {("P", "a"): MIXED})["Pa"] == ["4", "75.0", "50.0"]


def summary(groups, keys):
    def tenths(part, whole):
        return (Decimal(part) / whole).quantize(Decimal("0.1"), ROUND_HALF_UP)

    rows = [
        dict(zip(keys, key, strict=True))
        | {
            "mapel": "",
            "ujian": "",
            "jumlah_nilai": len(scores),
            "jumlah_tuntas": (passed := sum(score >= 75 for score in scores)),
            "rata_nilai": tenths(sum(scores), len(scores)),
            "kkm": Decimal("75.0"),
            "persen_tuntas": tenths(100 * passed, len(scores)),
        }
        for key, scores in groups.items()
    ]
    return pl.DataFrame(rows)


a_class = st.lists(st.sampled_from([0, 50, 80, 100]), min_size=1, max_size=5).flatmap(
    lambda s: st.sampled_from([s, s * 4])
)


@settings(max_examples=60)
@given(st.lists(st.lists(a_class, min_size=1, max_size=3), min_size=2, max_size=3))
def test_no_subtraction_isolates_a_small_or_unanimous_group(schools):
    classes = {(str(s), str(c)): scores for s, school in enumerate(schools) for c, scores in enumerate(school)}

    def within(key):
        return {name for name in classes if name[: len(key)] == key}

    def scores_of(names):
        return [score for name in names for score in classes[name]]

    overall, by_school, by_class = [
        summary({name[:depth]: scores_of(within(name[:depth])) for name in classes}, ("sekolah", "kelas")[:depth])
        for depth in range(3)
    ]
    public = public_figures(overall, by_school, by_class.partition_by("sekolah"), 10).to_dicts()
    for figure in ("rata_nilai", "persen_tuntas"):
        shown = [within(tuple(filter(None, (r["sekolah"], r["kelas"])))) for r in public if r[figure] is not None]
        # Classes that lie in just the same shown groups cannot be told apart; any others can, by subtraction.
        for signature in {tuple(name in group for group in shown) for name in classes}:
            if any(signature):
                scores = scores_of(name for name in classes if tuple(name in g for g in shown) == signature)
                passed = sum(score >= 75 for score in scores)
                assert len(scores) >= 10
                assert set(scores) not in ({0}, {100})
                assert figure == "rata_nilai" or 2 <= passed <= len(scores) - 2

"""The quick ways to sort and number rows, against plain Python."""

from string import digits

import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st

from statujian.domain.frames import coded, sorted_by
from statujian.domain.spellings import nis_order

key = st.integers(0, 3) | st.integers(0, 2**32 - 1)


@given(st.lists(st.tuples(key, key, key)))
def test_rows_sort_by_each_key_in_turn_and_equal_ones_keep_their_order(rows):
    keys = pl.DataFrame(rows, dict.fromkeys("abc", pl.UInt32), orient="row")
    assert sorted_by(keys.with_row_index(), *keys)["index"].to_list() == sorted(range(len(rows)), key=rows.__getitem__)


@given(st.lists(st.text("019", min_size=1, max_size=21) | st.text("019A+-. ", min_size=1, max_size=4)))
@example(["5", "+5", "05", "5 ", "5.0", "-0", "0", "9" * 18, "9" * 19, "1" + "0" * 18, str(2**64 + 5), "1e1", "10"])
def test_pupil_numbers_are_equal_only_as_text_and_sort_naturally(numbers):
    order = dict(zip(nis_order(pl.Series(numbers, dtype=pl.String)), numbers, strict=True))
    natural = sorted(set(numbers), key=lambda nis: (nis.rstrip(digits), len(nis), nis))
    assert [order[place] for place in sorted(order)] == natural


@given(st.lists(st.sampled_from(["a", "b", "", None])), st.sampled_from([pl.String, pl.Categorical]))
def test_a_coded_column_gives_its_cells_back(cells, dtype):
    values, places = coded(pl.Series(cells, dtype=dtype))
    assert (values.gather(places).to_list(), len(values)) == (cells, len(set(cells)))

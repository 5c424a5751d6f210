import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.base.conditions import Condition, literal
from newsmill.transforms.errors import InputError

ROWS = pa.table({"n_chars": [5, 50, None], "feed": ["a", "b", "c"]})


def checked(text):
    return Condition.checked(text, ROWS.schema, "where")


@pytest.mark.parametrize(
    ("text", "holds", "columns"),
    [
        ("n_chars > 9", [False, True, False], ("n_chars",)),
        ("NOT N_Chars > 9 -- short", [True, False, False], ("n_chars",)),
        ("feed IN ('a', 'n_chars') OR n_chars IS NULL", [True, False, True], ("n_chars", "feed")),
        ("feed.upper() = 'B'", [False, True, False], ("feed",)),
        ("true", [True] * 3, ()),
    ],
)
def test_which_rows_meet_it(text, holds, columns):
    assert (checked(text).holds(ROWS).tolist(), checked(text).columns) == (holds, columns)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n_char > 9", "n_char"),
        ("n_chars", "not true or false"),
        ("n_chars >", "syntax error"),
        ("", "must be text"),
        ("true) OR (true", "syntax error"),
        ("true; SELECT 1", "syntax error"),
        ("count(*) > 1", "aggregate"),
        ("row_number() OVER () < 3", "its own row"),
        ("feed IN (FROM 'feeds.csv')", "its own row"),
        ("random() < 0.5", "other rows each time"),
        ("current_date > DATE '2026-01-01'", "other rows each time"),
        ("feed = $name", "no parameter"),
    ],
)
def test_a_wrong_one_is_refused_with_the_columns(text, cause):
    with pytest.raises(InputError, match=f"(?s)where is not a valid.*{cause}.*n_chars, feed"):
        checked(text)


def test_one_that_fails_on_a_row_is_named():
    with pytest.raises(InputError, match="where failed on a row"):
        checked("feed::INTEGER > 1").holds(ROWS)


@given(st.text(st.sampled_from("'\"\\$?;-/*() a雪\n")))
def test_any_text_can_be_a_constant(text):
    rows = pa.table({"n_chars": [1, 2], "feed": [text, text + "x"]})
    assert checked(f"feed = {literal(text)}").holds(rows).tolist() == [True, False]

from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.stages.reading.dates import in_order, timestamp, timestamps


@pytest.mark.parametrize(
    "raw",
    [
        "2026-03-15T22:30:00+09:00",
        "2026-03-15 13:30:00+00",
        "2026-03-15 13:30:00.000 UTC",
        "2026-03-15 22:30:00 +0900 JST",
        "Sun, 15 Mar 2026 22:30:00 +09:00",
        "Sun, 15 Mar 26 08:30:00 EST",
        "15 Mar 2026 22:30:00 JST",
        "Sun Mar 15 13:30:00 +0000 2026",
        "Sun Mar 15 2026 10:00:00 GMT-0330 (Newfoundland Time)",
        "Sunday, March 15th, 2026 at 1:30 PM",
        "So., 15. März 2026 um 14:30 Uhr MEZ",
        "dimanche 15 mars 2026 à 13h30",
        "15-Mar-2026 13:30",
        "15.03.2026 13:30",
        "15/03/2026 13:30",
        "3/15/26 1:30 pm",
        "2026/3/15 13:30",
        "２０２６年３月１５日（日） 13時30分",
        "令和8年3月15日 午後1時30分",
        "202603151330",
        "1773581400",
        "1773581400000",
        "1773581400000000",
        "46096.5625",
        "2461115.0625",
    ],
)
def test_spellings(raw):
    assert timestamp(raw) == datetime(2026, 3, 15, 13, 30)


@pytest.mark.parametrize(
    "raw",
    [
        "01/03/2026",
        "26/03/01",
        "soon",
        "March 2026",
        "2026",
        "0",
        "2026-02-30",
        "3 Mar 2026 09:30:00 IST",
        " ",
        "0001-01-01T00:00+09:00",
    ],
)
def test_nothing_is_guessed(raw):
    assert timestamp(raw) is None


@given(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)))
def test_a_written_date_comes_back(moment):
    moment = moment.replace(microsecond=0)
    for form in ("%c", "%B %d, %Y %I:%M:%S %p", "%Y年%m月%d日%H時%M分%S秒", "%d.%m.%y %X"):
        assert timestamp(moment.strftime(form)) == moment
    assert timestamp(in_order(moment.strftime("%m/%d/%Y %X"), "month-first")) == moment


@given(st.text("0123456789 -/.:+TZ年月日,mar²٣"))
def test_no_text_raises(raw):
    assert isinstance(timestamp(raw), datetime | None)


@given(
    st.lists(
        st.builds(
            "{}{}{}".format,
            st.sampled_from(["2026-03-01", "2024-02-29", "2026-02-30", "1969-12-31", "soon", ""]),
            st.sampled_from(
                ["T23:59:59", " 00:00:00.5", "T09:30:00.1234567", "T24:00:00", "T01:02:60"]
            ),
            st.sampled_from(["", "Z", "+09:00", "-0530", "+02", "+24:00", "+01:75", " JST"]),
        ),
        max_size=3,
    )
)
def test_a_column_of_dates_is_read_as_each_one_is(texts):
    expected = [moment and moment.replace(microsecond=0) for moment in map(timestamp, texts)]
    assert timestamps(pa.array(texts, pa.large_string())).to_pylist() == expected

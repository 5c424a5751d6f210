"""Steps that a later newsmill might bring. Workers import them, so they are in no test module."""

from contextlib import contextmanager
from unittest.mock import patch

import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.stages import steps
from newsmill.transforms.stages.filtering.filters import Filter
from newsmill.transforms.stages.filtering.signals import Signal
from newsmill.transforms.text.rules.rule import Rule


def without_ads(text):
    return text.replace(" AD AD", "")


def count_prices(articles):
    return pc.count_substring(articles["text"], "$")


@contextmanager
def installed():
    with patch.multiple(
        steps,
        RULES=(*steps.RULES, Rule("ads", without_ads)),
        SIGNALS=(*steps.SIGNALS, Signal("n_prices", count_prices, pa.int32())),
        FILTERS=(*steps.FILTERS, Filter("price_list", "n_prices > 2")),
    ):
        yield

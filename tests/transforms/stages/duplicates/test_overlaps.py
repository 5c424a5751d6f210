from unittest.mock import patch

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.stages.duplicates import overlaps

SLOTS = st.lists(st.text("abあ😀", min_size=1, max_size=12), min_size=1, max_size=20)


@settings(max_examples=50)
@given(SLOTS, st.sampled_from(["{}", "the pier {} reopened"]), st.integers(0, 3))
def test_the_counts_are_those_of_sets(slots, template, first):
    texts = [template.format(slot) for slot in slots]
    sets = [{text[at : at + 5] for at in range(max(1, len(text) - 4))} for text in texts]
    found = overlaps.Overlaps(pa.array(texts))
    assert found.sizes.tolist() == list(map(len, sets))
    with patch.object(overlaps, "_COUNTS_AT_A_TIME", 40):
        assert [shared.tolist() for shared in found.with_earlier(first)] == [
            [len(sets[row] & other) for other in sets[:row]] for row in range(first, len(sets))
        ]

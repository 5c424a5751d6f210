from collections import Counter
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.settings.tokenizer import TokenizerSettings
from newsmill.transforms.stages.tokenizer.normalization import normalizer
from newsmill.transforms.stages.tokenizer.recipes.counts import count_words


def test_thinning_keeps_repeated_words_and_the_weight_of_the_rest():
    once = ["".join(letters) for letters in product("abcdefgh", repeat=4)]
    words = count_words([" ".join([*once, "xy", "xy"])], TokenizerSettings())
    thinned = dict(words.thinned(10_000))
    assert thinned.pop("▁xy") == 2
    assert set(thinned.values()) == {3}
    assert 0.9 < sum(thinned.values()) / len(once) < 1.1


@given(
    st.lists(st.text("ab1.、雪の ▁\nＡ´", min_size=1)), st.sampled_from(["nmt_nfkc", "identity"])
)
def test_counted_words_hold_the_whole_normalized_sample(texts, normalization):
    settings = TokenizerSettings(normalization=normalization)
    counted = "".join(word * count for word, count in count_words(texts, settings))
    assert Counter(counted) == Counter("".join(normalizer(settings).normalize(texts)))

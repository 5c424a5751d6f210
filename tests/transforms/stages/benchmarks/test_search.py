import random

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.stages.benchmarks.search import ItemIndex, are_long_enough
from support import prose

KANA = "あいうえおかきくけこさしすせそたちつてとなにぬねの山川海空町村"
ITEMS = [prose(n, 150) for n in range(20)] + [prose(n, 50, KANA) for n in range(20)]
ITEMS.append(prose("long", 20_000))
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def found(texts, items=ITEMS):
    index = ItemIndex.of(pa.array(items, pa.large_string()))
    return index.find(pa.array(texts, pa.large_string())).items.tolist()


@given(st.integers(0, len(ITEMS) - 1), st.integers(0, 10**6))
def test_an_item_is_found_through_case_width_punctuation_and_edits(number, seed):
    chance, letters = random.Random(seed), list(ITEMS[number])
    for at in chance.sample(range(len(letters)), 2):
        letters[at] = chance.choice(["", "qq", "雪"])
    for at in chance.sample(range(len(letters)), 10):
        letters[at] += chance.choice([" ", "、", " - ", "\n"])
    text = chance.choice([str.upper, lambda x: x.translate(WIDE)])("".join(letters))
    assert found([prose("a"), f"{prose(-seed - 1)} {text} {prose('b')}", ""]) == [-1, number, -1]


@given(st.integers(0, len(ITEMS) - 1), st.floats(0, 0.55))
def test_less_than_half_of_an_item_is_not_found_however_often_it_is_repeated(number, start):
    item = ITEMS[number]
    piece = item[int(len(item) * start) : int(len(item) * (start + 0.42))]
    assert found([piece, piece * 5]) == [-1, -1]


def test_an_item_is_not_found_across_two_texts_or_scattered_over_one():
    a, b, c = (ITEMS[0][at : at + 50] for at in (0, 50, 100))
    assert found([a, b, c, prose("x", 2000).join([a, b, c]), a + b + c]) == [-1, -1, -1, -1, 0]


def test_items_of_one_template_are_told_apart():
    opening = "Read the passage and answer the question below. "
    items = [opening + prose(n, 100) for n in range(500)]
    assert found([opening + prose("other", 100), items[321]], items) == [-1, 321]


def test_length_counts_in_bytes_of_letters():
    items = ["a b " * 23, "a b " * 24, "山、" * 15, "山" * 16]
    assert are_long_enough(pa.array(items, pa.large_string())).tolist() == [False, True] * 2

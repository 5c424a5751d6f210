import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.tools.trial.batches import mixed
from newsmill.transforms.tools.trial.device import Device
from newsmill.transforms.tools.trial.intervals import bits_per_byte, difference
from newsmill.transforms.tools.trial.model import Decoder, train
from newsmill.transforms.tools.trial.presets import PresetName, preset_named
from newsmill.transforms.tools.trial.scoring import bits_of

CPU = Device("cpu", "the CPU", 1 << 30)
EOS = 0


class Bigrams(torch.nn.Module):
    """Row n of the table has the probabilities of the id after n."""

    def __init__(self, table):
        super().__init__()
        self.logits = torch.tensor(table).log()

    def forward(self, ids):
        return self.logits[ids]


def bits(model, texts, seq_len=4, rows_at_once=2):
    return bits_of(model, texts, eos_id=EOS, seq_len=seq_len, rows_at_once=rows_at_once, device=CPU)


def per_byte(found, texts):
    sizes = np.array([len(text.encode()) for text in texts])
    return bits_per_byte(found, sizes, np.ones(len(texts)))


def test_bits_per_byte_of_a_case_worked_by_hand():
    # The ids are EOS, "a" and "日".
    model = Bigrams([[1 / 4, 1 / 2, 1 / 4], [1 / 8, 1 / 8, 3 / 4], [7 / 16, 1 / 16, 1 / 2]])
    found = bits(model, [[2, 2, 1], [1, 1]])
    assert found == pytest.approx([2 + 1 + 4, 1 + 3])
    assert per_byte(found, ["日日a", "aa"]) == pytest.approx(11 / 9)


@given(st.lists(st.lists(st.sampled_from(["aa", "a日", "日a", "日日"]), min_size=1), min_size=1))
def test_two_tokenizers_score_alike_if_their_models_agree_on_the_text(texts):
    chances = {"a": 0.3, "日": 0.7}
    pairs = {a + b: chances[a] * chances[b] for a in chances for b in chances}
    joined, found = list(map("".join, texts)), []
    for table, pieces in ((chances, joined), (pairs, texts)):
        model = Bigrams([[0.0, *table.values()]] * (1 + len(table)))
        ids = [[1 + list(table).index(piece) for piece in text] for text in pieces]
        found.append(per_byte(bits(model, ids), joined))
    expected = sum(-math.log2(chances[each]) for each in "".join(joined))
    assert found == pytest.approx([expected / len("".join(joined).encode())] * 2, rel=1e-5)


@given(st.lists(st.lists(st.integers(1, 2), max_size=20)), st.integers(1, 9), st.integers(1, 4))
def test_each_id_counts_once_however_the_texts_are_cut_into_rows(texts, seq_len, rows_at_once):
    table = [[0.2, 0.5, 0.3], [0.1, 0.1, 0.8], [0.3, 0.6, 0.1]]
    expected = [
        -sum(math.log2(table[a][b]) for a, b in zip([EOS, *ids], ids, strict=False))
        for ids in texts
    ]
    assert bits(Bigrams(table), texts, seq_len, rows_at_once) == pytest.approx(expected, rel=1e-5)


def test_the_decoder_does_not_see_what_it_predicts():
    model, ids = Decoder(9, width=130, layers=2, seq_len=6), torch.tensor([[1, 2, 3, 4, 5, 6]])
    for each in model.parameters():
        torch.nn.init.normal_(each, std=0.1)
    differs = (model(ids) != model(ids.where(ids != 4, 7))).any(-1)
    assert differs.tolist() == [[False] * 3 + [True] * 3]


def test_accumulating_changes_no_loss():
    ids = np.random.RandomState(0).randint(9, size=(6, 5, 7))
    batches, found = [(each[:, :-1], each[:, 1:]) for each in ids], []
    for rows in (5, 2):
        torch.manual_seed(0)
        model = Decoder(9, width=8, layers=1, seq_len=6)
        found.append([*train(model, batches, 6, learning_rate=0.01, rows_at_once=rows, bf16=False)])
    assert found[0] == pytest.approx(found[1], rel=1e-4)


def test_the_default_model_has_about_30m_parameters_and_accumulates_on_a_small_card():
    preset = preset_named(PresetName.DEFAULT, None, 384)
    with torch.device("meta"):
        model = Decoder(48_000, preset.width, preset.layers, preset.seq_len)
    parameters = sum(each.numel() for each in model.parameters())
    assert 28e6 < parameters < 32e6
    small, large = (Device("cuda", "a card", int(gb * 1e9)) for gb in (1.7, 80))
    assert small.rows_at_once(preset, 48_000, parameters) == 1
    assert large.rows_at_once(preset, 48_000, parameters) == preset.batch_size


@pytest.mark.parametrize("has_bf16", [True, False])
def test_a_card_uses_bf16_only_if_it_need_not_emulate_it(monkeypatch, has_bf16):
    answers = {
        "is_available": lambda: True,
        "is_bf16_supported": lambda including_emulation=True: has_bf16 or including_emulation,
        "get_device_name": lambda: "a card",
        "mem_get_info": lambda: (5, 6),
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, answer)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert Device.best() == Device("cuda", "a card", 5, has_bf16)


def test_a_card_that_pytorch_has_no_code_for_is_named(monkeypatch):
    def fail(size, device):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(NewsmillError, match=r"no kernel image is available\. An older card"):
        Device.best()


@given(st.integers(1, 600), st.integers(1, 5))
def test_mixing_keeps_each_row_once_with_its_targets(steps, rows):
    numbers = np.arange(steps * rows).reshape(steps, rows, 1)
    inputs, targets = np.array([*mixed((each, -each) for each in numbers)]).swapaxes(0, 1)
    assert inputs.shape == numbers.shape and np.array_equal(targets, -inputs)
    assert sorted(inputs.flat) == list(numbers.flat)
    assert (np.diff(inputs[0, :, 0]) >= min(steps, 100)).all()


def test_an_interval_worked_by_hand():
    # The seeds cost 1, 2 and 3 bits a byte more, on both texts alike.
    more, sizes = np.array([[1, 2], [2, 4], [3, 6]]), np.array([1, 2])
    found = difference(more, np.zeros((3, 2)), sizes, np.ones(2))
    assert found == pytest.approx((2, 4.303 / math.sqrt(3)))
    assert difference(more[:1], np.zeros((1, 2)), sizes, np.ones(2)).margin == math.inf


@pytest.mark.parametrize("seeds", [2, 3, 12])
@pytest.mark.parametrize(("of_seeds", "of_texts"), [(1, 0), (0, 5), (1, 5)])
def test_noise_seldom_names_a_winner(seeds, of_seeds, of_texts):
    random, sizes = np.random.RandomState(0), np.full(30, 100)

    def is_told(effect):
        more = effect + of_seeds * random.randn(seeds, 1) + of_texts * random.randn(30)
        found = difference(more, np.zeros_like(more), sizes, np.ones(30))
        return abs(found.mean) > found.margin

    assert np.mean([is_told(0) for _ in range(1000)]) < 0.07
    assert np.mean([is_told(25) for _ in range(100)]) > 0.9

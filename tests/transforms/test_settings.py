import pytest

from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import load_settings


def test_overrides_win_over_the_file_and_budgets_add_to_the_defaults(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text("\ufeff[split]\nval = 0.2\ntest = 0\n[sample.budgets]\nko = 5\n")
    overrides = ["split.val=0.3", "sample.budgets.ja=7", "tokenizer.vocab_sizes=[9000,8000,9000]"]
    settings = load_settings([str(file)], overrides)
    assert (settings.split.val, settings.split.test) == (0.3, 0)
    budgets = [settings.sample.budget(lang) for lang in ("ko", "ja", "en", "es")]
    assert budgets == [5, 7, 120_000_000, 30_000_000]
    assert settings.tokenizer.vocab_sizes == [8000, 9000]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("tokenizer.vocab_size=8000", "Did you mean tokenizer.vocab_sizes"),
        ("splits.val=0.1", "Unknown setting splits.val. Did you mean split.val"),
        ("split.val=0.99", "add up to less than 1"),
        ("split.val=nan", "Bad setting split.val"),
        ("split.val=true", "Bad setting split.val"),
        ("tokenizer.vocab_sizes=[]", "Bad setting tokenizer.vocab_sizes"),
        ("sample.budgets.JA=5", "Bad setting sample.budgets.JA"),
        ("split.val", "expected KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_settings([], [override])


def test_a_file_is_named_like_any_other_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "night:1.toml").write_text("split.val = 0.2")
    for name in ("night:1.toml", "~/night:1.toml"):
        assert load_settings([name]).split.val == 0.2
    with pytest.raises(InputError, match="only s3://"):
        load_settings(["unknown://settings.toml"])

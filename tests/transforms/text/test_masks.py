"""The values are made up, or are the examples that their standards give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from newsmill.transforms.text.privacy import phones
from newsmill.transforms.text.privacy.masks import masked

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
VALUES = {
    "[EMAIL]": [
        "ann.lee+news@mail.news.example",
        "o'brien@news.example",
        "jörg@bücher.example",
        "ANN@NEWS.EXAMPLE",
        "Ann@Example.Co.Uk",
        "ann(at)news(dot)example",
        "ann [at] news.example",
    ],
    "[PHONE]": [
        *("(212) 555-0142", "212.555.0142", "1-800-555-0199", "+1 415 555 0132"),
        *("020 7946 0123", "+44 (0)7557 000123", "+44 (0) 20 7946 0123", "(0161) 496 0123"),
        *("030 23125123", "089/99998-123", "(0221) 4710 123", "+49-89-9999 8123", "0171 3920012"),
        *("0049 30 23125123", "+43 1 5550123", "0664 5550123"),
        *("01 99 00 12 34", "06.39.98.12.34", "+33 (0)1 42 00 12 34", "0 800 12 34 56"),
        *("03-5555-0123", "090-5555-0123", "0120-555-012", "03(5555)0123", "+81-3-5555-0123"),
    ],
    "[IBAN]": [
        "DE89 3704 0044 0532 0130 00",
        "GB29NWBK60161331926819",
        "FR14 2004 1010 0505 0001 3M02 606",
    ],
    "[CARD]": ["4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005"],
    "[IP]": ["93.184.216.34", "2606:4700:4700::1111"],
}
PAIRS = [(value, placeholder) for placeholder, values in VALUES.items() for value in values]
AROUND = ["{}", "Write to {}.", "Infos ({}) täglich", "« {} », dit-il", "詳しくは{}までどうぞ。"]


@pytest.mark.parametrize(("value", "placeholder"), PAIRS)
def test_a_value_is_masked_and_nothing_around_it(value, placeholder):
    forms = (value, value.translate(WIDE), value.replace(" ", "\xa0"))
    texts = [around.format(form) for form in forms for around in AROUND]
    assert masked(texts) == [around.format(placeholder) for around in AROUND] * len(forms)


@pytest.mark.parametrize(
    "text",
    [
        "on 01.02.2026, 01/02/2026 09:30, 2026-02-01 and 03-04-2025",
        "from 1998-2004 2005-2011, in 2019 2020 2021 2022",
        "won 6-4 3-6 7-6, 108-102 and 01:02:03.456",
        "$1,234,567,890, 3.125.250.100 Euro, +1 200 000 000 € or ０３１２３４５６７８円",
        "ISBN 978-3-16-148410-0, ISBN 0306406152, ISSN 0317-8471",
        "version 120.0.60.99, Chrome/120.0.60.99, 4.1.2.3 and lodash@4.17.21",
        "https://news.example/a/03012345678/4111111111111111?at=93.184.216.34",
        "doi:10.1000/0301234567",
        "@ann, @ann@social.example, logo@2x.png and git@code.example:ann/news.git",
        "192.168.0.1, 10.20.30.40, 127.0.0.1, 203.0.113.7 and 2001:db8::1",
        "DE89 3704 0044 0532 0130 01, 4111 1111 1111 1112",
        "Call centre hours are 0800-2000, PLZ 01067-01328, Saison 09/10 11/12 13",
        "1.200.150.100 Rubel, Chrome 120.0.60.109, 12,0301234567",
        "Lottozahlen: 03 12 25 33 41",
        "〒100-0001 東京都千代田区1-2-3、注文番号0312345678",
    ],
)
def test_other_numbers_stay(text):
    assert masked([text]) == [text]


def test_what_follows_a_value_stays():
    texts = ["03-5555-0123 24時間", "ann@news.example.Then", "030 23125123 / 030 23125124"]
    assert masked(texts) == ["[PHONE] 24時間", "[EMAIL].Then", "[PHONE] / [PHONE]"]


@pytest.mark.parametrize("phone", ["030/23125123", "03-5555-0123", "202-555-0123", "020 7946 0123"])
def test_phones_with_only_a_comma_between_them(phone):
    assert masked([f"{phone},{phone}"]) == ["[PHONE],[PHONE]"]


def test_a_kind_that_is_kept_is_not_taken_for_another():
    text = "DE89 3704 0044 0532 0130 00 or 030 23125123 or ann@news.example"
    assert masked([text], ["phone"]) == [text.replace("030 23125123", "[PHONE]")]
    assert masked([text], []) == [text]


@given(st.text("0123456789", min_size=18, max_size=18), st.sampled_from(["", " "]))
def test_any_iban_or_card_with_its_checksum_is_masked(digits, gap):
    account = iban.format(f"DE{iban.calc_check_digits(f'DE00{digits}')}{digits}", gap)
    number = f"4{digits[:14]}{luhn.calc_check_digit(f'4{digits[:14]}')}"
    card = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert masked([f"{account}, {card}"]) == ["[IBAN], [CARD]"]


@given(st.lists(st.sampled_from(PAIRS), max_size=5), st.sampled_from([", ", "\n", "と", "; or "]))
def test_values_in_a_row_are_masked_one_by_one(pairs, gap):
    text, expected = (gap.join(pair[side] for pair in pairs) for side in (0, 1))
    assert masked([text]) == [expected]


@given(st.text(st.sampled_from("0123456789 .-/()+@:aDEはー０＠\n") | st.characters(codec="utf-8")))
def test_any_text_is_only_changed_by_placeholders(text):
    [new] = masked([text])
    assert new == text or any(placeholder in new for placeholder in VALUES)


@given(st.from_regex(phones._CANDIDATE))
def test_no_phone_is_too_odd_for_the_quick_search(text):
    found = phones._CANDIDATE.search(text)
    assert not found or len(found[0]) < 7 or phones._OPENING.match(found[0])

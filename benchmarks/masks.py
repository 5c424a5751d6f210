"""How well personal data is masked.

python benchmarks/masks.py CORPUS [--datatrove]

CORPUS was made with `privacy.mask = []`. The script plants made-up values into its documents and
counts those that are gone, and then prints 200 random masks of the documents as they are, to be
judged by reading. `--datatrove` does both with its PIIFormatter, and needs a Python that has it.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from glob import glob
from ipaddress import IPv4Address

import phonenumbers
import pyarrow.parquet as pq

PLANTED_A_KIND = 1_000
MASKS_TO_READ = 200
REGIONS = {"en": ["US", "GB"], "de": ["DE", "AT"], "fr": ["FR"], "ja": ["JP"]}
# For each region, how numbers begin, and how many digits follow.
NUMBERS = {
    "US": [("212", 7), ("415", 7), ("312", 7), ("800", 7), ("617", 7)],
    "GB": [("020", 8), ("0161", 7), ("01228", 6), ("077", 8), ("0800", 7)],
    "DE": [("030", 7), ("089", 8), ("0711", 6), ("06221", 6), ("0171", 7), ("0152", 8)],
    "AT": [("01", 7), ("0316", 6), ("0664", 7), ("0512", 6)],
    "FR": [("01", 8), ("04", 8), ("06", 8), ("09", 8), ("0800", 6)],
    "JP": [("03", 8), ("06", 8), ("045", 7), ("090", 8), ("0120", 6), ("0176", 6)],
}
IBANS = {"en": ("GB", "NWBK", 14), "de": ("DE", "", 18), "fr": ("FR", "", 23), "ja": ("AT", "", 16)}
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
PLACEHOLDER = re.compile(r"\[(?:EMAIL|PHONE|IBAN|CARD|IP)\]")
chance = random.Random(0)


def digits(count: int) -> str:
    return "".join(chance.choices("0123456789", k=count))


def in_fours(value: str, gap: str) -> str:
    return gap.join(re.findall(".{1,4}", value))


def email(_: str) -> str:
    name = chance.choice(["ann", "a.lee", "j-p.martin", "sato_k", "desk+tips", "K.Huber"])
    domain = chance.choice(["mail.example", "example.co.jp", "lab.uni-ex.de", "example.fr"])
    return f"{name}{digits(chance.randrange(3))}@{domain}"


def phone(lang: str) -> str:
    region = chance.choice(REGIONS[lang])
    while True:
        start, count = chance.choice(NUMBERS[region])
        if phonenumbers.is_valid_number(
            parsed := phonenumbers.parse(start + digits(count), region)
        ):
            break
    plain, international, national = (phonenumbers.format_number(parsed, form) for form in range(3))
    first, *rest = re.findall(r"\d+", national)
    own = {
        "US": ["-".join([first, *rest]), ".".join([first, *rest]), "-".join(["1", first, *rest])],
        "GB": [f"({first}) {' '.join(rest)}", international.replace(" ", " (0)", 1)],
        "FR": [national.replace(" ", gap) for gap in (".", "", "\xa0")],
        "JP": [national.replace("-", gap) for gap in ("", "ー")]
        + [national.replace("-", "(", 1).replace("-", ")")],
    }
    german = [f"{first}{gap}{''.join(rest)}" for gap in ("/", " / ", "-")]
    german += [
        f"({first}) {' '.join(rest)}",
        f"{first} {' '.join(re.findall('..?.?', ''.join(rest)))}",
    ]
    return chance.choice([national, national, international, plain, *own.get(region, german)])


def iban(lang: str) -> str:
    country, bank, count = IBANS[lang]
    account = bank + digits(count)
    check = 98 - int("".join(str(int(each, 36)) for each in f"{account}{country}00")) % 97
    return in_fours(f"{country}{check:02}{account}", chance.choice(["", " "]))


def card(_: str) -> str:
    body = (chance.choice(["4", "51", "55", "35"]) + digits(15))[:15]
    total = sum(sum(divmod(int(each) * (2 - at % 2), 10)) for at, each in enumerate(body))
    return in_fours(f"{body}{-total % 10}", chance.choice(["", " ", "-"]))


def ip(_: str) -> str:
    if chance.random() < 0.2:
        return f"2a02:{chance.getrandbits(16):x}::{chance.getrandbits(16):x}"
    while not (address := IPv4Address(chance.getrandbits(32))).is_global or address.is_multicast:
        pass
    return str(address)


def planted(text: str, value: str, lang: str) -> str:
    """At a random space, or in Japanese after a random hiragana, with no word to announce it."""
    places = [found.end() for found in re.finditer("[ぁ-ん]" if lang == "ja" else " ", text)]
    at = chance.choice(places or [0])
    # Joined to a digit or a Latin letter, it would be another value.
    is_apart = lang != "ja" or re.match(r"[\dA-Za-zＡ-ｚ]", text[at:])
    return text[:at] + value + " " * bool(is_apart) + text[at:]


def recall(mask: Callable[[list[str]], list[str]], texts: dict[str, list[str]]) -> None:
    """A value counts as gone if the text is what it would be with a placeholder in its place."""
    for lang in REGIONS:
        found = Counter[str]()
        for make in (email, phone, iban, card, ip):
            values = [make(lang) for _ in range(PLANTED_A_KIND)]
            values = [
                x.translate(WIDE) if lang == "ja" and chance.random() < 0.3 else x for x in values
            ]
            hosts = [planted(text, "\0", lang) for text in chance.sample(texts[lang], len(values))]
            results = mask([host.replace("\0", x) for host, x in zip(hosts, values, strict=True)])
            for value, host, result in zip(values, mask(hosts), results, strict=True):
                is_gone = host.replace("\0", f"[{make.__name__.upper()}]") == result
                found[make.__name__] += is_gone
                if not is_gone and "--misses" in sys.argv:
                    print(repr(value), repr(re.search("(?s).{0,15}\0.{0,15}", host)[0]))
        print(lang, f"{found.total() / 5 / PLANTED_A_KIND:.2%}", dict(found))


def masks_to_read(mask: Callable[[list[str]], list[str]], texts: list[str]) -> None:
    found = []
    for text, result in zip(texts, mask(texts), strict=True):
        if text != result:
            kept = PLACEHOLDER.split(result)
            pattern = "(.+?)".join(map(re.escape, kept))
            whole = re.fullmatch(pattern, text, re.DOTALL)
            found += [(text, *whole.span(group)) for group in range(1, len(kept))]
    print(f"{len(found):,} masks")
    for text, start, end in chance.sample(found, min(len(found), MASKS_TO_READ)):
        print(repr(f"{text[max(0, start - 20) : start]}«{text[start:end]}»{text[end : end + 8]}"))


def masker() -> Callable[[list[str]], list[str]]:
    if "--datatrove" in sys.argv:
        from datatrove.pipeline.formatters.pii import PIIFormatter

        theirs = PIIFormatter(email_replacement="[EMAIL]", ip_replacement="[IP]")
        return lambda texts: list(map(theirs.format, texts))
    from newsmill.transforms.text.privacy.masks import masked

    return masked


if __name__ == "__main__":
    by_language: dict[str, list[str]] = {}
    for path in sorted(glob(f"{sys.argv[1]}/documents/*/*/*.parquet")):
        texts = pq.read_table(path, columns=["text"])["text"].to_pylist()
        by_language.setdefault(path.split("/")[-2], []).extend(texts)
    recall(masker(), by_language)
    masks_to_read(masker(), [text for texts in by_language.values() for text in texts])

"""A forecast in words and a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, zip_longest

from newsmill.sql.forecast.returning import Returning
from newsmill.sql.forecast.sampled import Outcome
from newsmill.sql.output import text_table
from newsmill.sql.report.figures import change, shortened
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.settings import Changed

_EXAMPLES = 4
_EXCERPT = 160


def described(
    base: Manifest,
    changed: Changed,
    samples: list[list[Outcome]],
    returning: list[Returning],
    unknown: list[str],
) -> Iterator[str]:
    """`samples` has the outcomes of each language. `unknown` are the settings left out of them."""
    yield from (f"Changed: {name} from {old!r} to {new!r}" for name, (old, new) in changed.items())
    if unknown:
        yield f"Only a run can show what these do, so they are left out: {', '.join(unknown)}."
    if unknown and len(unknown) == len(changed) and not any(map(_differs, samples)):
        return
    now: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in base.shards:
        now[shard.lang].update(
            documents=shard.n_documents, tokens=shard.n_tokens, chars=shard.n_chars
        )
    sampled = sum(map(len, samples))
    yield ""
    yield f"Estimated from {sampled:,} of {base.n_documents:,} documents, duplicates as they are"
    yield from _table(now, samples, returning)
    yield from _effects(now, samples)
    yield from _returning(returning)


def _differs(sample: list[Outcome]) -> bool:
    return any(each.tokens_after != each.tokens_before for each in sample)


def _table(
    now: dict[str, Counter[str]], samples: list[list[Outcome]], returning: list[Returning]
) -> Iterator[str]:
    after: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in samples:
        lang, before = sample[0].lang, max(1, sum(each.tokens_before for each in sample))
        staying = sum(not each.is_dropped for each in sample)
        after[lang]["documents"] = now[lang]["documents"] * staying / len(sample)
        after[lang]["tokens"] = now[lang]["tokens"] * sum(x.tokens_after for x in sample) / before
    every = sum(now.values(), Counter[str]())
    for each in (each for each in returning if each.is_sure):
        like = now.get(each.lang, every)
        after[each.lang]["documents"] += each.rows
        mean = like["tokens"] / like["documents"]
        after[each.lang]["tokens"] += (
            each.chars * like["tokens"] / like["chars"] or each.rows * mean
        )

    def row(name: str, languages: list[str]) -> list[str]:
        cells = [name]
        for unit in ("documents", "tokens"):
            old, new = (sum(side[lang][unit] for lang in languages) for side in (now, after))
            cells += [f"{old:,}", f"{new:,.0f}", change(new, old)]
        return cells

    rows = [*(row(lang, [lang]) for lang in sorted(after)), row("all", list(after))]
    header = ["lang", "documents", "after", "change", "tokens", "after", "change"]
    yield from text_table(header, rows, [False, *[True] * 6])


def _effects(now: dict[str, Counter[str]], samples: list[list[Outcome]]) -> Iterator[str]:
    effects = sorted({effect for sample in samples for each in sample for effect in each.effects})
    for effect in effects:
        found = [[each for each in sample if effect in each.effects] for sample in samples]
        count = sum(
            len(some) * now[sample[0].lang]["documents"] / len(sample)
            for some, sample in zip(found, samples, strict=True)
        )
        yield ""
        yield f"{effect}: about {count:,.0f} ({sum(map(len, found)):,} in the sample), such as"
        in_turns = [each for turn in zip_longest(*found) for each in turn if each]
        for each in in_turns[:_EXAMPLES]:
            yield from _example(each.name, each.lang, each.effects[effect])
    if not effects:
        yield "No sampled document is dropped, and none gets another text."


def _returning(returning: list[Returning]) -> Iterator[str]:
    for (kind, is_sure), group in groupby(returning, lambda each: (each.kind, each.is_sure)):
        found = list(group)
        rows = sum(each.rows for each in found)
        count = f"about {rows:,}" if is_sure else f"up to {rows:,}, which the table leaves out"
        yield from ("", f"No longer dropped as {kind}: {count}, such as")
        for each in found[:_EXAMPLES]:
            yield from _example(each.example[0], each.lang, each.example[1])


def _example(name: str, lang: str, excerpt: str) -> tuple[str, str]:
    return f"  {name} ({lang})", f"    {shortened(excerpt, _EXCERPT)}"

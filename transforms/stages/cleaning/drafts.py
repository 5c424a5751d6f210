"""From records to drafts: articles whose boilerplate and split are still open."""

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import chosen, columns_of, or_null
from newsmill.transforms.corpus.keys.columns import story_keys
from newsmill.transforms.stages.cleaning.samples import Samples
from newsmill.transforms.stages.reading.columns import TEXT_FIELDS
from newsmill.transforms.text.articles import clean_articles
from newsmill.transforms.work.parts import DRAFTS


def drafts_of(records: pa.Table, samples: Samples) -> pa.Table:
    columns = columns_of(records)
    raw = [columns[name] for name in TEXT_FIELDS]
    cleaned = clean_articles(*raw)
    raw_chars, n_chars = sum(map(lengths, raw)), lengths(cleaned.text)
    field_chars = np.array([lengths(field) for field in cleaned.fields])
    markup_chars = np.maximum(0, raw_chars - field_chars.sum(axis=0))
    joints = np.maximum(0, np.count_nonzero(field_chars, axis=0) - 1)
    repeated_chars = np.maximum(0, field_chars.sum(axis=0) + joints - n_chars)

    sampled = samples.wants(columns["doc_id"])
    shown = (columns["doc_id"], columns["lang"], cleaned.text, *raw, *cleaned.fields)
    sampled &= (markup_chars > 0) | (repeated_chars > 0)
    for doc_id, lang, text, *fields in zip(*(chosen(each, sampled) for each in shown), strict=True):
        as_read, plain = ("\n".join(filter(None, some)) for some in (fields[:3], fields[3:]))
        samples.add(doc_id, lang, "markup", as_read, plain)
        samples.add(doc_id, lang, "repetition", plain, text)

    columns |= story_keys(columns["link"], columns["feed"], cleaned.title, cleaned.text) | {
        "title": or_null(cleaned.title),
        "text": cleaned.text,
        "raw_key": hashes.raw_keys(raw),
        "with_markup": cleaned.had_markup,
        "n_chars": n_chars,
        "raw_chars": raw_chars,
        "markup_chars": markup_chars,
        "repeated_chars": repeated_chars,
    }
    return pa.table({name: columns[name] for name in DRAFTS.names}).cast(DRAFTS)

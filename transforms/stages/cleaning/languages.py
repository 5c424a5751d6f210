"""The language under which each article is filed: its label's, or else its text's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.texts import are_filled, chosen, flags, replaced, whole
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.marks import Mark, marked
from newsmill.transforms.text.language_detection import (
    are_plainly_in,
    checked_label,
    detect,
    language_scores,
)
from newsmill.transforms.text.languages import UNDETERMINED


def with_languages(records: pa.Table, texts: pa.Array, settings: SourceSettings) -> pa.Table:
    """The records with the `lang` of their clean `texts`, and the source's own as `label`.

    `is_blank` marks an unlabelled record that has no text to detect a language in, and
    `lang_chance` says how sure the language is.
    """
    labels, has_text = whole(records["lang"]), are_filled(texts)
    is_unlabelled = flags(pc.equal(labels, UNDETERMINED))
    in_doubt = has_text & ~is_unlabelled & (settings.check_language != "none")
    if settings.check_language == "feeds":
        in_doubt &= marked(records["marks"], Mark.LANGUAGE_OF_FEED)
    was_checked = in_doubt.copy()
    for label in pc.unique(labels.filter(in_doubt)).to_pylist():
        labelled = in_doubt & flags(pc.equal(labels, label))
        in_doubt[labelled] = ~are_plainly_in(texts.filter(labelled), label)
    checked = map(checked_label, chosen(texts, in_doubt), chosen(labels, in_doubt))
    lang = replaced(labels, in_doubt, checked)
    lang = replaced(lang, is_unlabelled, map(detect, chosen(texts, is_unlabelled)))
    found = {"lang": lang, "label": labels, "is_blank": np.array(is_unlabelled & ~has_text)}
    found["lang_chance"] = language_scores(texts, lang, are_plain=was_checked & ~in_doubt)
    return pa.table(dict(zip(records.column_names, records.columns, strict=True)) | found)

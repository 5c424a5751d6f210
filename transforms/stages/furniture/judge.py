"""Telling furniture from the other things that a site's stories repeat.

Stories share phrases, quotations, headings and paragraphs of background. So each occurrence of a
frequent passage may vote for it, and the passage is furniture if most of its stories do and it is
not about their topic.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.counts import Counts
from newsmill.transforms.stages.furniture.entries import Entry, as_listed
from newsmill.transforms.stages.furniture.passages import Form, find_passages
from newsmill.transforms.stages.furniture.topics import Topics
from newsmill.transforms.stages.furniture.votes import Ballot, Vote
from newsmill.transforms.stages.furniture.words import Words

# For a label, or a passage with a site's wording, this part of `min_share` is enough.
_RARE = 0.2
_MAJORITY = 0.6


def judge_passages(
    words: Words, titles: Sequence[str], settings: BoilerplateSettings
) -> Iterator[Entry]:
    """The furniture in the bodies of one sample. An entry has a key that no earlier one has."""
    counts = Counts(words, settings.least(len(titles), _RARE))
    found = list(find_passages(words, counts.hits, np.ones(len(counts.hits), np.bool_), titles))
    if not found:
        return
    ballot = Ballot(words, found, counts.stories[counts.keys].tolist(), settings.least(len(titles)))
    votes = [vote for blocks in found for vote in ballot.votes(blocks)]
    alike: dict[bytes, list[Vote]] = defaultdict(list)
    for vote in votes:
        alike[counts.keys_of(vote.passage).tobytes()].append(vote)

    has_won = counts.stories_with([vote.passage for vote in votes]) >= _MAJORITY * counts.stories
    as_fixed, as_template = np.zeros_like(has_won), np.zeros_like(has_won)
    topics = Topics(words, titles, counts)
    for same in sorted(alike.values(), key=len, reverse=True):
        vote = min(same, key=lambda each: each.passage.form is Form.PART)
        keys = counts.keys_of(vote.passage)
        is_listed = as_template if vote.passage.slots else as_fixed
        if has_won[keys].mean() <= 0.5 or is_listed[keys].all():
            continue
        is_worded = 2 * sum(each.block.is_worded for each in same) > len(same)
        if (
            is_worded
            or vote.passage.is_label
            or not topics.is_background(vote.passage, vote.block.passages)
        ):
            is_listed[keys] = as_fixed[keys] = True
            [(place, _)] = Counter(each.place for each in same).most_common(1)
            yield Entry(as_listed(words, vote.passage), place, int(np.median(counts.stories[keys])))

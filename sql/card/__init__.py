"""The data card: a corpus described for others, as a Hugging Face dataset card.

It is made to be published as it is. So it has counts and settings, and nothing from the sources'
addresses, the warnings, the drops' evidence, or the conditions and reasons of removals.
"""

import json

from newsmill.sql.card.sections import SECTIONS, Facts
from newsmill.sql.card.settings import settings_as_toml
from newsmill.sql.report.figures import counted
from newsmill.sql.report.markdown import as_markdown
from newsmill.sql.report.page import Page, Section
from newsmill.sql.tallies import Tallies, open_tallies
from newsmill.transforms.corpus.manifest import Manifest

_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")


def data_card(root: str, manifest: Manifest) -> str:
    """The card of one version. The same version gives the same text."""
    with open_tallies(root, manifest) as tallies:
        return card_of(tallies)


def card_of(tallies: Tallies) -> str:
    manifest, facts = tallies.manifest, Facts(tallies)
    sections = [Section(title, list(blocks(facts))) for title, blocks in SECTIONS.items()]
    last = manifest.runs[-1]
    opening = (
        f"{counted(manifest.n_documents, 'cleaned and deduplicated article')} from news feeds, for "
        f"pre-training language models. This is version {manifest.version} of the corpus, made by "
        f"newsmill {last.newsmill_version} on {last.finished:%Y-%m-%d}. The texts belong to their "
        "publishers, and this card grants no licence to them."
    )
    body = as_markdown(Page("Feed articles", opening, sections))
    return f"---\n{_front_matter(manifest)}---\n{body}\n```toml\n{settings_as_toml(manifest)}```\n"


def _front_matter(manifest: Manifest) -> str:
    magnitude = max(0, len(str(manifest.n_documents)) - 3)
    values = {
        "pretty_name": "Feed articles",
        "language": sorted({shard.lang for shard in manifest.shards}),
        "license": "other",
        "task_categories": ["text-generation"],
        "size_categories": [_SIZES[magnitude] if magnitude < len(_SIZES) else "1B<n<10B"],
        "tags": ["news", "newsmill"],
    }
    # JSON is YAML, and its quotes keep Norwegian's `no` from being read as false.
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items())

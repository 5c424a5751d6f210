"""The report's sections, in reading order."""

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.page import Page, Section
from newsmill.sql.report.sections.adopted import adopted_tokenizer
from newsmill.sql.report.sections.candidates import candidates
from newsmill.sql.report.sections.documents import documents
from newsmill.sql.report.sections.drift import drift
from newsmill.sql.report.sections.drops import drops
from newsmill.sql.report.sections.examples import examples
from newsmill.sql.report.sections.feeds import feeds
from newsmill.sql.report.sections.funnel import funnel
from newsmill.sql.report.sections.lengths import lengths
from newsmill.sql.report.sections.masks import masks
from newsmill.sql.report.sections.readiness import readiness
from newsmill.sql.report.sections.sample import sample
from newsmill.sql.report.sections.signals import signals
from newsmill.sql.report.sections.stripped import stripped
from newsmill.sql.report.sections.tokens import tokens
from newsmill.sql.report.sections.training import training
from newsmill.sql.report.sections.vocabulary import vocabulary
from newsmill.sql.report.sections.warnings import warnings
from newsmill.sql.tallies import Tallies, open_tallies
from newsmill.sql.views import parquet_files
from newsmill.transforms.corpus.files import check_sizes
from newsmill.transforms.corpus.manifest import read_manifest

_SECTIONS = {
    "Can I train on this?": readiness,
    "Warnings": warnings,
    "Feeds that need a look": feeds,
    "Signals": signals,
    "Random documents": documents,
    "Funnel": funnel,
    "Drops": drops,
    "What was stripped": stripped,
    "Personal data": masks,
    "Tokenizer": adopted_tokenizer,
    "Sample": sample,
    "Training": training,
    "Candidates": candidates,
    "Tokens": tokens,
    "Drift": drift,
    "Vocabulary": vocabulary,
    "Examples": examples,
    "Document lengths": lengths,
}


def report_page(root: str, model_width: int | None = None) -> Page:
    with open_tallies(root, read_manifest(root)) as tallies:
        return page_of(tallies, model_width)


def page_of(tallies: Tallies, model_width: int | None = None) -> Page:
    manifest = tallies.manifest
    # Their tallies would otherwise hide that files are gone.
    files = [file for each in parquet_files(manifest).values() for file in each]
    check_sizes(tallies.root, files + [shard.ids for shard in manifest.shards])
    corpus = Corpus(tallies, model_width)
    sections = [Section(title, list(blocks(corpus))) for title, blocks in _SECTIONS.items()]
    last = manifest.runs[-1]
    return Page(
        "Corpus and tokenizer report",
        f"Version {manifest.version} of the corpus, published on {last.finished:%Y-%m-%d at %H:%M} "
        f"UTC by newsmill {last.newsmill_version}.",
        [section for section in sections if section.blocks],
    )

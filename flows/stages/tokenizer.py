"""The stages `sample`, `train` and `compare`."""

from functools import partial
from itertools import chain
from types import NoneType

from newsmill.flows.stages.context import Context
from newsmill.transforms.corpus.manifest import Tokenizer
from newsmill.transforms.stages.publishing.drops import kept_chars
from newsmill.transforms.stages.tokenizer import compare as comparing
from newsmill.transforms.stages.tokenizer.adopt import adopt
from newsmill.transforms.stages.tokenizer.candidates import Candidate
from newsmill.transforms.stages.tokenizer.sample import (
    choose_evaluation,
    choose_training,
    gather_sample,
    record_sample,
)
from newsmill.transforms.stages.tokenizer.train import train_on_sample


def sample(context: Context) -> None:
    with context.ledger() as ledger:
        units = choose_training(ledger, context.work, context.settings.sample)
    context.steps.for_each("gather", partial(gather_sample, context.work), units, NoneType)


def train(context: Context) -> list[Candidate]:
    threads = context.request.workers
    job = partial(train_on_sample, context.folder, context.settings.tokenizer, threads)
    return context.steps.in_a_process("train", job, list[Candidate])


def compare(context: Context, candidates: list[Candidate]) -> Tokenizer:
    settings, folder, run = context.settings.tokenizer, context.folder, context.change.run
    with context.ledger() as ledger:
        units = choose_evaluation(ledger, context.work, settings.eval_articles)
        used = record_sample(folder, ledger, run, trained=context.request.given_model is None)
        corpus_chars = kept_chars(ledger)
    work = partial(comparing.measure, folder, candidates)
    measures = context.steps.for_each("measure", work, units, list[comparing.Measure])
    comparison = comparing.compare(
        candidates, chain.from_iterable(measures), corpus_chars, settings.min_saving
    )
    return adopt(folder, comparison, used, run)

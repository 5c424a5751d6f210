"""Measuring the candidates on held-out articles, and making the best the corpus's tokenizer."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import pyarrow.compute as pc
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.corpus.comparison import Candidate, Comparison, Measure
from newsmill.transforms.corpus.manifest import File, Tokenizer
from newsmill.transforms.corpus.schemas import SAMPLE
from newsmill.transforms.stages.tokenizer.candidates import store_vocab
from newsmill.transforms.stages.tokenizer.compare import compare
from newsmill.transforms.stages.tokenizer.encode import byte_pieces, encode, load_model
from newsmill.transforms.stages.tokenizer.sample import SAMPLED, chosen_as_units
from newsmill.transforms.stages.tokenizer.words import has_analyser, straddles, word_boundaries
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.slices import Slice, read_slices
from newsmill.transforms.work.sql import load_rows
from newsmill.transforms.work.staging import CorpusFolder
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Articles

# A language too small to have `val` articles is measured on `train`, never on `test`.
_HELD_OUT = """
CREATE TABLE chosen AS
FROM kept SEMI JOIN (
    SELECT lang, max(split) AS split FROM kept WHERE split IN ('train', 'val') GROUP BY lang
) USING (lang, split)
QUALIFY row_number() OVER (PARTITION BY lang ORDER BY text_key) <= ?
"""
_USED = """
SELECT doc_id, lang, n_chars, 'evaluation' AS purpose FROM chosen
UNION ALL SELECT *, 'training' FROM sample
ORDER BY purpose, lang, doc_id
"""


def adopt_best(
    run: Run, kept: Articles, candidates: list[Candidate], sample: WorkTable | None
) -> Tokenizer:
    """The best of the candidates, stored with its figures. A given model has no `sample`."""
    settings, folder = run.settings.tokenizer, run.folder
    with run.sql() as db:
        kept.load(db, "kept", ["doc_id", "lang", "split", "n_chars", "n_bytes", "text_key"])
        chars = dict(db.sql("SELECT lang, sum(n_chars) FROM kept GROUP BY 1 ORDER BY 1").fetchall())
        db.execute(_HELD_OUT, [settings.eval_articles])
        units = chosen_as_units(run, db, "evaluation plan", 1 << 20)
        load_rows(db, "sample", sample.read_all(SAMPLED.names) if sample else [], SAMPLED)
        path = f"tokenizer/{run.change.run:05}-sample.parquet"
        used = folder.write_parquet(path, SAMPLE, db.sql(_USED).to_arrow_reader(100_000))
    measure = partial(_measure, folder, kept.parts, candidates)
    measures = run.executor.for_each("measure", measure, units, list[Measure])
    comparison = compare(candidates, chain.from_iterable(measures), chars, settings.min_saving)
    return _stored(folder, comparison, used, run.change.run)


def _measure(
    folder: CorpusFolder, parts: Parts, candidates: Sequence[Candidate], _: int, unit: Slice
) -> list[Measure]:
    measures = []
    compares_recipes = len({each.recipe for each in candidates}) > 1
    row_ids = read_slices([unit])["row_id"]
    # A fetched table is of one language, and a language is evaluated on one split.
    for articles in parts.fetch(row_ids, ["lang", "split", "n_chars", "text"]):
        lang, analysed = articles["lang"][0].as_py(), None
        if lang == "ja" and compares_recipes and has_analyser():
            analysed = [(text, word_boundaries(text)) for text in articles["text"].to_pylist()]
        for candidate in candidates:
            path = folder.path(candidate.model.path)
            ids = encode(path, articles["text"]).values.to_numpy()
            measures.append(
                Measure(
                    candidate=candidate.name,
                    lang=lang,
                    split=articles["split"][0].as_py(),
                    articles=articles.num_rows,
                    chars=pc.sum(articles["n_chars"]).as_py(),
                    tokens=len(ids),
                    byte_tokens=int(byte_pieces(path)[ids].sum()),
                    unknown_tokens=int((ids == load_model(path).unk_id()).sum()),
                    straddling_tokens=_straddling(load_model(path), analysed) if analysed else None,
                )
            )
    return measures


def _straddling(model: SentencePieceProcessor, analysed: list[tuple[str, list[int]]]) -> int:
    count = 0
    for text, boundaries in analysed:
        for start, end in model.Encode(text, return_type="offset_mapping")["offsets"]:
            count += straddles(end - len(text[start:end].lstrip()), end, boundaries)
    return count


def _stored(folder: CorpusFolder, comparison: Comparison, sample: File, run: int) -> Tokenizer:
    chosen = next(each for each in comparison.candidates if each.name == comparison.adopted)
    figures = comparison.model_dump_json(indent=1).encode()
    return Tokenizer(
        run=run,
        name=chosen.name,
        vocab_size=chosen.vocab_size,
        model=chosen.model,
        vocab=store_vocab(folder, chosen.model, run),
        comparison=folder.write(f"tokenizer/{run:05}-comparison.json", figures),
        sample=sample,
        other_files=[each.model for each in comparison.candidates if each is not chosen],
    )

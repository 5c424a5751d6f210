"""Making the chosen candidate the corpus's tokenizer."""

from sentencepiece import SentencePieceProcessor

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File, Tokenizer
from newsmill.transforms.corpus.schemas import VOCAB
from newsmill.transforms.stages.tokenizer.compare import Comparison
from newsmill.transforms.stages.tokenizer.vocab import vocab_table
from newsmill.transforms.work.staging import CorpusFolder


def adopt(folder: CorpusFolder, comparison: Comparison, sample: File, run: int) -> Tokenizer:
    chosen = next(each for each in comparison.candidates if each.name == comparison.adopted)
    model = storage.read_bytes(folder.path(chosen.model.path))
    vocab = vocab_table(SentencePieceProcessor(model_proto=model))
    vocab_path = chosen.model.path.removesuffix(".model") + ".vocab.parquet"
    figures = comparison.model_dump_json(indent=1).encode()
    return Tokenizer(
        run=run,
        name=chosen.name,
        vocab_size=chosen.vocab_size,
        model=chosen.model,
        vocab=folder.write_parquet(vocab_path, VOCAB, [vocab]),
        comparison=folder.write(f"tokenizer/{run:05}-comparison.json", figures),
        sample=sample,
        other_files=[each.model for each in comparison.candidates if each is not chosen],
    )


def read_comparison(folder: CorpusFolder, tokenizer: Tokenizer) -> Comparison:
    return Comparison.model_validate_json(
        storage.read_bytes(folder.path(tokenizer.comparison.path))
    )

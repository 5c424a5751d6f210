"""A rival for `newsmill trial --against`: a corpus's `train`, with the three raw fields as text.

python benchmarks/uncleaned.py CORPUS OUT ARTICLES...

It has the same documents and tokenizer, so only the cleaning differs. OUT serves a trial alone.
"""

import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from stand_in import articles

from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.keys.columns import link_keys, text_keys
from newsmill.transforms.corpus.manifest import MANIFEST, Manifest, Shard, read_manifest
from newsmill.transforms.corpus.schemas import shard_schema
from newsmill.transforms.stages.tokenizer.encode import encode
from newsmill.transforms.text import TEXT_FIELDS

LABELS = ("id", "link", "lang")


def label(row: dict) -> tuple[str, ...]:
    return tuple(str("" if row.get(name) is None else row[name]).strip() for name in LABELS[:2])


def uncleaned(shard: Shard, manifest: Manifest, corpus: Path, out: Path, raw: dict) -> Shard:
    labels = pq.read_table(corpus / shard.documents.path, columns=["doc_id", *LABELS])
    texts = pa.array([raw[label(row)] for row in labels.to_pylist()], pa.large_string())
    ids = encode(str(corpus / manifest.tokenizer.model.path), texts)
    schema = shard_schema(manifest.tokenizer.vocab_size, manifest.tokenizer.model.sha256)
    for file in (shard.ids, shard.keys):
        (out / file.path).parent.mkdir(parents=True, exist_ok=True)
    with pa.ipc.new_file(out / shard.ids.path, schema) as writer:
        writer.write(pa.table([labels["doc_id"], ids.value_lengths(), ids], schema=schema))
    keys = text_keys(texts) | {"link_key": link_keys(labels["link"].combine_chunks())}
    pq.write_table(pa.table(keys), out / shard.keys.path)
    changed = {"n_chars": pc.sum(pc.utf8_length(texts)).as_py(), "n_tokens": len(ids.flatten())}
    for name, file in (("ids", shard.ids), ("keys", shard.keys)):
        changed[name] = described(str(out / file.path), file.path)
    return shard.model_copy(update=changed)


def main(corpus: Path, out: Path, *sources: Path) -> None:
    raw = {
        label(row): "\n".join(filter(None, map(row.get, TEXT_FIELDS)))
        for source in sources
        for file in sorted(source.iterdir())
        for row in articles(file)
    }
    manifest = read_manifest(str(corpus))
    shutil.copytree(corpus / "tokenizer", out / "tokenizer")
    train = [shard for shard in manifest.shards if shard.split == "train"]
    manifest.shards = [uncleaned(shard, manifest, corpus, out, raw) for shard in train]
    (out / MANIFEST).write_text(manifest.model_dump_json())
    print(f"{manifest.n_documents:,} documents, {manifest.n_tokens:,} tokens")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

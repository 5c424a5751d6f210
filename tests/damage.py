"""Ways to harm a corpus, and to change one so that it still passes its checksums."""

import gzip
import json
import zipfile

import pyarrow as pa

from newsmill.transforms.corpus.files import described
from newsmill.transforms.corpus.manifest import stored_manifest


def flip(path, at=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if at is None else at] ^= 1
    path.write_bytes(data)


def cut(path):
    path.write_bytes(path.read_bytes()[:-20])


def snapshot(corpus):
    paths = (path for path in corpus.rglob("*") if path.is_file())
    return {str(path.relative_to(corpus)): path.read_bytes() for path in paths}


def tallies_as_text(path):
    with zipfile.ZipFile(path) as archive:
        tables = (pa.ipc.open_stream(archive.read(name)).read_all() for name in archive.namelist())
        return str([table.to_pydict() for table in tables])


def forge_manifest(corpus, content):
    """Write both copies of a manifest, with the checksums that its files have now."""

    def renewed(entry):
        if "sha256" in entry and (path := corpus / entry["path"]).is_file():
            return described(str(path), entry["path"]).model_dump()
        return entry | {"documents_footer": None} if "documents_footer" in entry else entry

    data = json.dumps(json.loads(json.dumps(content), object_hook=renewed)).encode()
    (corpus / "manifest.json").write_bytes(data)
    (corpus / stored_manifest(content["runs"][-1]["run"])).write_bytes(gzip.compress(data))

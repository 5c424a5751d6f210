import hashlib
import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import s3
from newsmill.sql.bucket import BucketFiles
from newsmill.transforms.base import storage

pytestmark = pytest.mark.slow


def test_threads_that_share_a_file_read_their_own_row_groups():
    texts = [hashlib.sha512(str(n).encode()).hexdigest() for n in range(40_000)]
    written = io.BytesIO()
    table = pa.table({"a": texts, "b": texts, "c": texts})
    pq.write_table(table, written, row_group_size=2_500, compression="zstd")
    path = f"{s3.new_bucket()}/a.parquet"
    storage.write_bytes(path, written.getvalue())
    with duckdb.connect(config={"autoload_known_extensions": False, "threads": 4}) as db:
        db.register_filesystem(BucketFiles({path: written.tell()}))
        assert db.sql(f"FROM read_parquet('{path}')").fetchall() == [(t, t, t) for t in texts]

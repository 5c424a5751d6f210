import json
import os
import shutil
import subprocess
import sys

import pytest

from made_up_corpus import MadeUpCorpus
from newsmill.sql.views import write_views
from newsmill.transforms.corpus.manifest import read_manifest
from support import query

DUCKDB = shutil.which("duckdb", path=os.path.dirname(sys.executable)) or shutil.which("duckdb")
pytestmark = pytest.mark.skipif(not DUCKDB, reason="DuckDB's command line is not installed")
NO_EXTENSIONS = "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false"


def ask(folder, sql):
    command = [DUCKDB, "-no-init", "-bail", "-json"]
    script = f"{NO_EXTENSIONS};\n.read views.sql\n{sql};"
    done = subprocess.run(command, input=script, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [tuple(row.values()) for row in json.loads(done.stdout)]


def test_a_moved_folder_gives_the_same_views(corpus, tmp_path):
    folder = shutil.copytree(corpus, tmp_path / "here")
    write_views(str(folder), read_manifest(str(folder)))
    folder = folder.rename(tmp_path / "it's [there]")
    columns = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"
    ours = [pair for pair in query(corpus, columns) if pair[1] != "input_ids"]
    assert ask(folder, columns) == ours
    rows = " UNION ALL ".join(
        f"SELECT {view}::VARCHAR FROM (SELECT COLUMNS(lambda c: c NOT IN ('input_ids', 'path'))"
        f" FROM {view}) AS {view}"
        for view in dict(ours)
    )
    assert sorted(ask(folder, rows)) == sorted(query(corpus, rows))
    assert all((folder / path).is_file() for (path,) in ask(folder, "SELECT path FROM shards"))


def test_superseded_files_are_left_out_and_odd_text_stays_text(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 5).publish()
    made.shards.clear()
    made.runs[0].warnings = warnings = ["it's {runs};\n.quit\n\\ \0"]
    made.add("en", 3).publish("rebuild")
    write_views(str(tmp_path), read_manifest(str(tmp_path)))
    sql = "SELECT (SELECT count(*) FROM documents) AS n, warnings[1] FROM runs WHERE run = 1"
    assert ask(tmp_path, sql) == [(3, *warnings)]

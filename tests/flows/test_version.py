import subprocess
import sys
from importlib.metadata import version

from support import here


def test_the_version_is_printed_without_a_heavy_import():
    program = (
        "import sys; from newsmill.flows.cli import app;"
        "app(['--version'], standalone_mode=False);"
        "assert not {'apache_beam', 'prefect', 'pyarrow', 'duckdb', 'numpy'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"newsmill {version('newsmill')}\n"), done.stderr


def test_after_a_command_it_is_the_version_of_a_corpus(tmp_path):
    for command, argument in (("sql", "SELECT 1"), ("stats", "tokens")):
        done = here(command, tmp_path, argument, "--version", 1, status=2)
        assert str(tmp_path) in done.stderr and not done.stdout

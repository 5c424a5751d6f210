import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from newsmill import transforms
from support import CHECKOUT, contents

pytestmark = pytest.mark.slow

CODE = ("flows", "sql", "transforms")


def lend_compiled_loops(copy):
    """Spare a copy of `transforms` the compiling that the demo's run has done."""
    ours = Path(transforms.__file__).parent
    for cached in ours.rglob("*.nb[ci]"):
        (folder := copy / cached.parent.relative_to(ours)).mkdir(parents=True, exist_ok=True)
        shutil.copy(cached, folder)


def test_the_wheel_holds_every_file_and_runs_the_demo_elsewhere(tmp_path, corpus):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in CODE:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / folder, source / folder, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    expected = {
        f"newsmill/{path.relative_to(source)}"
        for folder in CODE
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("newsmill/")} == expected
        wheel.extractall(site)
    lend_compiled_loops(site / "newsmill" / "transforms")

    program = f"import newsmill.flows.cli as c; assert c.__file__.startswith('{site}'); c.main()"
    environment = {"PYTHONPATH": str(site), "PREFECT_HOME": str(tmp_path / "prefect")}
    # With no server configured, this also takes the way through Prefect's temporary one.
    done = subprocess.run(
        [sys.executable, "-c", program, "run", "--demo", "--workers=1"],
        cwd=tmp_path,
        env=environment | {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    assert "temporary Prefect server" in done.stderr
    assert contents(tmp_path / "newsmill-demo") == contents(corpus)

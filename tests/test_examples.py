"""The examples in docstrings and in the docs."""

import ast
import doctest
import importlib
import json
import re
import tomllib

import pytest

from newsmill.sql.statistics import statistics
from newsmill.transforms.settings import Settings
from support import CHECKOUT, here

WITH_EXAMPLES = [
    ".".join(("newsmill", *path.relative_to(CHECKOUT).with_suffix("").parts))
    for folder in ("flows", "sql", "transforms")
    for path in sorted((CHECKOUT / folder).rglob("*.py"))
    if ">>> " in path.read_text()
]


def code_blocks(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
    assert blocks
    return blocks


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module):
    result = doctest.testmod(importlib.import_module(module))
    assert result.attempted and not result.failed


def test_the_benchmarks_import_what_exists():
    for script in (CHECKOUT / "benchmarks").glob("*.py"):
        for node in ast.walk(ast.parse(script.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("newsmill"):
                exec(ast.unparse(node), {})


def test_links_between_the_pages_lead_somewhere():
    for page in [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / (name or page)).read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {name}#{anchor}"


@pytest.mark.slow
def test_the_readme_gives_a_batch(corpus, tmp_path, monkeypatch):
    (tmp_path / "corpus").symlink_to(corpus)
    monkeypatch.chdir(tmp_path)
    exec(code_blocks("README.md", "python")[0], names := {})
    assert names["inputs"].shape == (8, 1024)


def test_the_settings_page_shows_the_defaults():
    assert tomllib.loads(code_blocks("docs/settings.md", "toml")[0]) == Settings().model_dump()


@pytest.mark.slow
def test_the_sql_page_runs(corpus, tmp_path, monkeypatch):
    for sql in code_blocks("docs/sql.md", "sql"):
        assert json.loads(here("sql", corpus, sql, "--format", "json").stdout)
    (tmp_path / "corpus").symlink_to(corpus)
    monkeypatch.chdir(tmp_path)
    for code in code_blocks("docs/sql.md", "python") + code_blocks("docs/format.md", "python"):
        exec(code, {})


def test_the_sql_page_names_every_statistic():
    page = (CHECKOUT / "docs/sql.md").read_text()
    assert [name for name in statistics() if f"`{name}`" not in page] == []

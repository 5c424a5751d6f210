import os

import pexpect
import pytest

from support import NEWSMILL


@pytest.fixture
def prompt(corpus):
    environment = os.environ | {"TERM": "dumb", "INPUTRC": os.devnull}
    child = pexpect.spawn(
        NEWSMILL, ["sql", str(corpus)], env=environment, encoding="utf-8", timeout=30
    )
    child.expect_exact("sql> ")
    yield child
    child.close(force=True)


def answer(prompt, line, then="sql> "):
    prompt.sendline(line)
    prompt.expect_exact(then)
    assert "Traceback" not in prompt.before
    return prompt.before


def test_a_session(prompt):
    answer(prompt, "CREATE TABLE t AS SELECT 'a;", then="...> ")
    answer(prompt, "b' || chr(27) AS x; -- done")
    assert "nothing" in answer(prompt, "FROM nothing;")
    assert r"a;\nb\x1b" in answer(prompt, "FROM t;")
    assert "input_ids" in answer(prompt, ".views")
    assert "chars_per_token" in answer(prompt, ".stats tokens")
    assert ".format" in answer(prompt, ".wrong")
    assert "<unk>" in answer(prompt, "FROM voc\t LIMIT 1;")
    shortened = answer(prompt, "SELECT range, repeat('x', 99) AS a FROM range(500);")
    assert shortened.count("x…") == 100 and "first 100 rows" in shortened
    answer(prompt, ".format csv")
    assert answer(prompt, "SELECT repeat('x', 99) FROM range(500);").count("x" * 99) == 500
    prompt.sendeof()
    prompt.expect(pexpect.EOF)
    assert prompt.wait() == 0


def test_ctrl_c_cancels_a_line_or_a_query_and_not_the_session(prompt):
    answer(prompt, "SELECT 'unfinished", then="...> ")
    prompt.sendintr()
    prompt.expect_exact("sql> ")
    answer(prompt, "SELECT 6 * 7; SELECT sum(hash(range)) FROM range(10000000000000);", then="42")
    assert prompt.expect_exact([pexpect.TIMEOUT, "sql> "], timeout=0.3) == 0
    prompt.sendintr()
    prompt.expect_exact("sql> ")
    assert "Traceback" not in prompt.before and "56" in answer(prompt, "SELECT 7 * 8;")
    prompt.sendline(".quit")
    prompt.expect(pexpect.EOF)
    assert prompt.wait() == 0

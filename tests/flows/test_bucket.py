"""Runs and commands on a corpus in a bucket."""

import pytest
import s3

from newsmill.flows import demo
from support import contents, run_here


@pytest.fixture(scope="module")
def built():
    place = s3.new_bucket()
    s3.upload(demo.ARTICLES, f"{place}/articles")
    out = f"{place}/it's a [corpus] {{0}} lang=xx %41 記事"
    done = run_here(f"{place}/articles/", "--out", out, "--config", demo.SETTINGS, "--workers", 2)
    return out, done


def test_a_bucket_gives_the_same_corpus_as_a_disk(built, corpus):
    assert contents(built[0]) == contents(corpus)

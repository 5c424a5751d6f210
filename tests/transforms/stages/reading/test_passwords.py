from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from newsmill.transforms.base.passwords import split_passwords, without_password
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import load_settings
from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.discover import discover
from support import here

URL = "postgresql://me:secret@db.example/news"


@given(st.text("ab1@:/?#&= é", min_size=1, max_size=12), st.booleans())
def test_any_password_is_found_escaped_or_not(password, escaped):
    password = "x" + password
    spelled = quote(password, safe="") if escaped else password
    address = f"postgresql://me:{spelled}@db.example:5432/news?sslmode=require"
    assert without_password(address) == "postgresql://me@db.example:5432/news?sslmode=require"
    assert unquote(split_passwords(address)[1]["password"]) == password


@pytest.mark.parametrize(
    "text",
    ["postgresql://db.example:5432/news?user=me@corp", "postgresql:///news", "/a:b@c/what?"],
)
def test_the_rest_is_left_alone(text):
    assert without_password(text) == text


@pytest.mark.parametrize(
    "argument",
    [
        "mysql://me:secret@db.example/news",
        "postgresql:/me:secret@db.example/news",
        "host=db.example password=secret",
    ],
)
def test_a_wrong_address_is_refused_without_its_password(argument):
    with pytest.raises(InputError) as refusal:
        discover([argument], "/elsewhere", SourceSettings())
    assert "secret" not in str(refusal.value)


def test_sources_and_settings_show_none():
    other = "postgres+psycopg://db.example/b?password=secret&sslpassword=secret"
    settings = SourceSettings(paths=[URL, other])
    sources = discover([], "/elsewhere", settings)
    assert sources.names == ["postgresql://db.example/b", "postgresql://me@db.example/news"]
    assert "secret" not in f"{sources} {settings} {settings!r} {settings.model_dump_json()}"
    assert settings.paths[0] == URL


@pytest.mark.parametrize(
    "overrides",
    [
        [f'source.paths="{URL}"'],
        [f'source="{URL}"'],
        [f'source.path=["{URL}"]'],
        [f'source.paths=[["{URL}"]]'],
        [f'source.paths=["{URL}"]', 'source.table="a"', 'source.query="b"'],
    ],
)
def test_a_bad_setting_is_quoted_without_it(overrides):
    with pytest.raises(InputError) as refusal:
        load_settings([], overrides)
    assert isinstance(refusal.value.__context__, ValidationError)
    assert "secret" not in f"{refusal.value} {refusal.value.__context__}"


@pytest.mark.parametrize(
    "arguments",
    [
        [URL],
        ["verify", "corpus", URL],
        [URL.replace("secret", "secret\\'")],
        ["run", "--demo", "--out", "{corpus}", f"--runner={URL}"],
        ["verify", "corpus", "host=db.example password=secret"],
        ["stats", "{corpus}", URL],
        ["explain", "{corpus}", URL],
    ],
)
def test_a_misplaced_argument_is_quoted_without_it(corpus, arguments):
    said = here(*(each.format(corpus=corpus) for each in arguments), status=2).stderr
    assert "db.example" in said and "secret" not in said

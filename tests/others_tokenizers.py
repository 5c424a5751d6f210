"""Other people's tokenizers and dictionaries, and the command line without a new process."""

import io
import json
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from newsmill.flows import cli
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.tools.inspection import hub
from newsmill.transforms.tools.inspection.load import load_tokenizer

GPT_2 = "openai-community/gpt2"
XLM_R = "FacebookAI/xlm-roberta-base"
BERT = "google-bert/bert-base-multilingual-cased"


def llama_file():
    if not (package := find_spec("llama_models")):
        pytest.skip("Meta's llama-models package is not installed")
    return str(Path(package.origin).parent / "llama3" / "tokenizer.model")


def edict_file():
    if not (path := Path("/usr/share/edict/edict")).is_file():
        pytest.skip("Debian's edict package is not installed")
    return str(path)


@cache
def llama():
    return load_tokenizer(llama_file())


def on_hub(name):
    try:
        hub.fetch(name, ["tokenizer.json"], lambda _: None)
    except NewsmillError as error:
        pytest.skip(str(error))
    return name


@cache
def from_hub(name):
    return load_tokenizer(on_hub(name))


class Done(NamedTuple):
    stdout: str
    stderr: str

    @property
    def rows(self):
        return json.loads(self.stdout)


def command(*arguments, status=0, stdin=""):
    out, err = io.TextIOWrapper(io.BytesIO(), newline=""), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    with (
        patch.multiple(sys, argv=["newsmill", *map(str, arguments)], stdin=given),
        patch.object(signal, "signal"),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        cli.main()
    assert ended.value.code == status, err.getvalue()
    out.flush()
    return Done(out.buffer.getvalue().decode(), err.getvalue())

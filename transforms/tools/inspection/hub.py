"""Fetching a tokenizer from Hugging Face: newsmill's one download, and only when asked by name."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from newsmill.transforms.base.extras import require
from newsmill.transforms.errors import InputError, NewsmillError

_NAME = re.compile(r"(\w[\w-]*)/\w[\w.-]*", re.ASCII)
_FILE_ENDING = re.compile(r"\.(json|model|tiktoken|txt|vocab|bpe|spm|bin|gz|zst)$", re.IGNORECASE)


def is_name(argument: str) -> bool:
    """Whether an argument is a Hugging Face `owner/name`, and cannot be meant as a path.

    >>> [is_name(each) for each in ("FacebookAI/xlm-roberta-base", "gpt2", "./a/b", "a/b.model")]
    [True, False, False, False]
    """
    name = _NAME.fullmatch(argument)
    return name is not None and not os.path.lexists(name[1]) and not _FILE_ENDING.search(argument)


def fetch(name: str, files: Sequence[str], say: Callable[[str], None]) -> str:
    """The path of the first of `files` that the model has. One fetched before needs no network."""
    require("tokenizers", "A Hugging Face name", "huggingface_hub", "tokenizers")
    # Read when the library is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    from newsmill.transforms.tools.inspection.formats.tokenizer_json import COMPANIONS

    try:
        for file in files:
            # None means never asked; the cache also remembers the files that a model lacks.
            if (cached := try_to_load_from_cache(name, file)) is None:
                say(f"Fetching {file} of {name} from Hugging Face")
                with suppress(errors.RemoteEntryNotFoundError):
                    cached = hf_hub_download(name, file)
                    for companion in COMPANIONS:
                        # Most models lack some, and a mirror may refuse those in its own way.
                        with suppress(errors.EntryNotFoundError, errors.HfHubHTTPError):
                            hf_hub_download(name, companion)
            if isinstance(cached, str):
                return cached
    except errors.GatedRepoError:
        raise InputError(
            f"{name} is gated: accept its licence on Hugging Face and set HF_TOKEN, "
            "or name a tokenizer file."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            f"{name} is neither a path here nor a model on Hugging Face. Check its spelling."
        ) from None
    # Whatever the HTTP client raises.
    except Exception as error:
        raise NewsmillError(
            f"{name} is no path here, and could not be fetched from Hugging Face "
            f"({type(error).__name__}). Check the name and the network, or name a tokenizer file."
        ) from None
    raise InputError(f"{name} on Hugging Face has none of {', '.join(files)}.")

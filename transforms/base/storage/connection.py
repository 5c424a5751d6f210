"""An obstore client for each bucket, and its errors in the user's terms.

obstore sends, signs and retries. Its errors quote the server's answer, which may hold a secret.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from obstore import exceptions
from obstore.store import S3Store

from newsmill.transforms.base.storage.access import Access, find_access
from newsmill.transforms.base.storage.address import split
from newsmill.transforms.errors import InputError, NewsmillError

if TYPE_CHECKING:
    from obstore.store import ClientConfig, S3Config

_WRONG_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken")
_WRONG_REGION = ("PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraint")

_CLIENTS: dict[tuple[object, ...], tuple[Access, S3Store]] = {}


class Changed(NewsmillError):
    """The condition of a request did not hold."""


class NotSupported(InputError):
    """The server does not implement this part of S3."""


class NoSuchRange(NewsmillError):
    """The server did not answer with the range that was asked for."""


class _Unreachable(NewsmillError):
    """The server did not answer."""


@contextmanager
def request(address: str) -> Iterator[tuple[S3Store, str]]:
    """Yield the client and the object's key. A missing object raises `FileNotFoundError`."""
    bucket, key = split(address)
    settings = (bucket, *((name, os.environ[name]) for name in os.environ if name[:4] == "AWS_"))
    if not (known := _CLIENTS.get(settings)):
        access = find_access()
        # A server that is down at the start is reported at once. Later it is waited for.
        # Unlike HEAD, a listing also says why it was refused.
        with _translating_errors(access, address):
            client = _client(access, bucket, retries=1, seconds=5)
            client.list_with_delimiter(f"{key}/.newsmill".lstrip("/"))
            known = _CLIENTS[settings] = access, _client(access, bucket, retries=20, seconds=600)
    access, client = known
    try:
        with _translating_errors(access, address):
            yield client, key
    except _Unreachable:
        # Or each step of tidying up would wait as long again.
        _CLIENTS.pop(settings, None)
        raise


def _client(access: Access, bucket: str, *, retries: int, seconds: int) -> S3Store:
    config: S3Config = {"region": access.region}
    if access.endpoint:
        config["endpoint"] = access.endpoint
    options: ClientConfig = {
        "allow_http": True,
        "connect_timeout": "3s",
        "timeout": timedelta(seconds=seconds),
        "read_timeout": timedelta(seconds=min(seconds, 120)),
    }
    bundle = os.environ.get("AWS_CA_BUNDLE")
    if bundle and not access.server.startswith("http://"):
        with open(bundle, "rb") as certificates:
            options["root_certificate"] = certificates.read()
    return S3Store(
        bucket,
        config=config,
        client_options=options,
        retry_config={
            "max_retries": retries,
            "retry_timeout": timedelta(seconds=min(seconds, 180)),
            "backoff": {
                "init_backoff": timedelta(seconds=0.1),
                "max_backoff": timedelta(seconds=5),
                "base": 2,
            },
        },
        # With this, the client looks for no keys of its own, as in an instance's metadata.
        credential_provider=access.keys,
    )


@contextmanager
def _translating_errors(access: Access, address: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.BaseError, OSError) as error:
        raise _translated(access, address, error) from None


def _translated(access: Access, address: str, error: Exception) -> Exception:
    """Our error for one of obstore's. It leaves out the server's words, which may quote a key."""
    text, server = str(error), access.server
    code = found[1] if (found := re.search(r"<Code>([A-Za-z]+)</Code>", text)) else ""
    status = found[1] if (found := re.search(r"status code: (\d{3})", text)) else ""
    answer = f"{status} {code}".strip()
    if code == "NoSuchBucket":
        return InputError(f"{server} has no bucket {split(address)[0]}. Create it first.")
    if isinstance(error, FileNotFoundError | exceptions.NotFoundError):
        return FileNotFoundError(f"{address} does not exist.")
    if isinstance(error, exceptions.PreconditionError | exceptions.AlreadyExistsError):
        return Changed(f"{address} was replaced while it was in use. Run the command again.")
    if code in _WRONG_KEYS:
        return InputError(
            f"{server} refused the keys ({code}). "
            "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        )
    if code.startswith(_WRONG_REGION) or "redirect without LOCATION" in text:
        return InputError(f"{address} is not in the region {access.region}. Set AWS_REGION.")
    if status in ("401", "403"):
        return InputError(
            f"{server} denied access to {address} ({answer}). Check the keys and their rights."
        )
    if status == "416" or re.search(r"source: \w*(NotPartial|Range)", text):
        return NoSuchRange(f"{server} does not give the part of {address} that was asked for.")
    if status == "501":
        return NotSupported(f"{server} does not support a request for {address} ({answer}).")
    if status:
        return NewsmillError(f"{server} answered a request for {address} with {answer}.")
    if re.search("InvalidPath|EmptySegment|BadSegment", text):
        return InputError(
            f"A name below {address} has //, a part . or .., or a control character. Rename it."
        )
    if isinstance(error, OSError):
        return error
    if "certificate" in text.lower():
        return InputError(f"The certificate of {server} is not trusted. Set AWS_CA_BUNDLE.")
    return _Unreachable(
        f"{server} does not answer as an S3 server, so {address} cannot be reached. "
        "Check that it is running, and check AWS_ENDPOINT_URL."
    )

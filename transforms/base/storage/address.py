"""Parsing and checking addresses of the form s3://BUCKET/KEY."""

import re

from newsmill.transforms.errors import InputError

SCHEME = "s3://"


def is_remote(path: str) -> bool:
    return path.startswith(SCHEME)


def split(address: str) -> tuple[str, str]:
    """The bucket and the key."""
    bucket, _, key = address.removeprefix(SCHEME).partition("/")
    return bucket, key.rstrip("/")


def checked_address(text: str) -> str:
    """An address in its normal form. An error does not quote it, as it may hold a secret.

    >>> checked_address("S3://news/corpus//2026/")
    's3://news/corpus/2026'
    """
    scheme, _, rest = text.partition("://")
    if scheme.lower() != "s3":
        raise InputError("Of addresses, only s3://BUCKET/PATH can name a file or a folder.")
    bucket, *names = rest.split("/")
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", bucket, re.ASCII):
        raise InputError(
            "An address has the form s3://BUCKET/PATH. The server goes in AWS_ENDPOINT_URL, "
            "and the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    if ".." in names or re.search("[\0-\x1f\x7f\ud800-\udfff]", rest):
        raise InputError("An s3:// address must be UTF-8, without .. or control characters.")
    return SCHEME + "/".join([bucket, *(name for name in names if name not in ("", "."))])

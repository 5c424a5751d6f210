"""The S3 server, region and keys that this process's environment names.

obstore's provider for profiles needs boto3, which asks an EC2 instance's metadata by default.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from newsmill.transforms.errors import InputError, NewsmillError

if TYPE_CHECKING:
    from obstore.store import S3Credential

_DEFAULT_REGION = "us-east-1"


@dataclass(frozen=True)
class Access:
    """A server and the keys for it. Without an `endpoint`, the server is AWS in `region`."""

    endpoint: str | None
    region: str
    keys: Callable[[], "S3Credential"] = field(repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.region, re.ASCII):
            raise InputError("AWS_REGION must be a name like eu-central-1.")
        # The client would crash on these as it makes a header.
        keys = self.keys()
        if not f"{keys['access_key_id']}{keys.get('token')}".isprintable():
            raise InputError("The key or token for S3 has a control character. Copy it again.")

    @property
    def server(self) -> str:
        return self.endpoint or f"AWS in {self.region}"


def find_access() -> Access:
    """Read the AWS_* variables, and a profile unless they give both a server and keys."""
    endpoint = _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
    region = _variable("AWS_REGION", "AWS_DEFAULT_REGION")
    key, secret = _variable("AWS_ACCESS_KEY_ID"), _variable("AWS_SECRET_ACCESS_KEY")
    # Loading botocore would cost each of a run's many processes more than its requests do.
    if not (endpoint and key and secret):
        return _from_profile(endpoint, region)
    token = _variable("AWS_SESSION_TOKEN")
    return Access(
        _checked_endpoint(endpoint), region or _DEFAULT_REGION, lambda: _keys(key, secret, token)
    )


def _from_profile(endpoint: str | None, region: str | None) -> Access:
    from botocore.configprovider import ConfiguredEndpointProvider
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        session = Session()
        profile = session.get_scoped_config()
        endpoint = (
            endpoint or ConfiguredEndpointProvider(session.full_config, profile, "s3").provide()
        )
        if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
            session.get_component("credential_provider").remove("iam-role")
        if not (found := session.get_credentials()):
            raise InputError(
                "An s3:// address needs keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
                "AWS_PROFILE. For an EC2 instance's role, set AWS_EC2_METADATA_DISABLED=false."
            )
        found.get_frozen_credentials()
    except (BotoCoreError, ClientError) as error:
        # Only the kind of error: the text may quote a file of keys, or a program that gives them.
        kind = type(error).__name__
        failure = NewsmillError if "Connect" in kind or "Timeout" in kind else InputError
        raise failure(
            f"The keys for S3 cannot be loaded ({kind}). "
            "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE and its files."
        ) from None

    def current() -> "S3Credential":
        # botocore renews temporary keys 15 minutes before they end.
        now, until = found.get_frozen_credentials(), datetime.now(UTC) + timedelta(minutes=9)
        return _keys(now.access_key, now.secret_key, now.token, until)

    region = region or profile.get("region") or _DEFAULT_REGION
    return Access(_checked_endpoint(endpoint) if endpoint else None, region, current)


def _keys(
    key: str, secret: str, token: str | None, until: datetime | None = None
) -> "S3Credential":
    return {"access_key_id": key, "secret_access_key": secret, "token": token, "expires_at": until}


def _variable(*names: str) -> str | None:
    """The value of the first of these environment variables that is not blank."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _checked_endpoint(endpoint: str) -> str:
    try:
        parts = urlsplit(endpoint)
        is_plain = parts.port != 0 and endpoint.isascii() and not set(endpoint) & set('@?# <>"')
        if parts.scheme in ("http", "https") and parts.hostname and is_plain:
            return endpoint.rstrip("/")
    except ValueError:
        pass
    raise InputError("AWS_ENDPOINT_URL must be like https://HOST:PORT, with no keys in it.")

"""A connection to PostgreSQL that never hangs, and whose errors say if trying again can help."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote

import adbc_driver_manager as adbc
import adbc_driver_postgresql
import pyarrow as pa

# Unlike pyarrow's reader it keeps an error's SQLSTATE, and unlike `dbapi` it needs no pandas.
from adbc_driver_manager._reader import AdbcRecordBatchReader

from newsmill.transforms.base.passwords import split_passwords, without_password
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES

T = TypeVar("T")

# The address's own parameters come later, and win.
_PARAMETERS = (
    "keepalives_idle=30&keepalives_interval=10&keepalives_count=3&tcp_user_timeout=60000"
    "&fallback_application_name=newsmill"
)
# Until the database's own encoding is known.
_UNCONVERTED = "client_encoding=SQL_ASCII"
_CONNECT_SECONDS = 15
# Where Debian and Red Hat keep the server's socket. The libpq that ADBC brings looks in /tmp.
SOCKET_FOLDER = "/var/run/postgresql"
_NAMES_A_SERVER = re.compile(
    r"^\w+://(?:[^/?]*@)?[^/?@:][^/?@]*(?:[/?]|$)|[?&](?:host|hostaddr|service)="
)
_SERVER_VARIABLES = ("PGHOST", "PGHOSTADDR", "PGSERVICE")
# A failure to connect has no code, only words.
_REFUSED = re.compile(
    r"authentication failed|no password supplied|does not exist|pg_hba\.conf|permission denied for"
    r"|not permitted to log in|invalid |URI|does not support SSL|certificate"
    r"|Authentifizierung|existiert nicht|authentification|n'existe pas|認証に失敗|存在しません"
)
_WRONG_PASSWORD = re.compile(
    r"password authentication|no password supplied|Passwort-Auth|par mot de passe|パスワード認証"
)
_NO_PRIVILEGE = "42501"
# Classes of SQLSTATE: not supported, a subquery's rows, data, rights, a name, syntax, a function.
_WRONG_INPUT = ("0A", "21", "22", "25", "28", "3D", "3F", "42", "P0")
_DRIVER_WORDS = re.compile(r"^[A-Z_]+: |\[libpq\] |\s*Query was:.*|\. SQLSTATE: \w+", re.DOTALL)


class Link:
    def __init__(self, address: str, timeout: int) -> None:
        self._name, self._timeout = without_password(address), timeout
        self._handles: list[Any] = []
        self._last_call: Future[Any] = Future()
        try:
            self._connection = self._with_timeout(lambda: self._connect(address))
        except BaseException as error:
            self.close()
            if isinstance(error, adbc.Error):
                raise self._failure(error, _advice_on_connecting(str(error))) from None
            raise

    def _connect(self, address: str) -> adbc.AdbcConnection:
        bare, passwords = split_passwords(address)
        location, _, own = bare.partition("?")
        parameters = [_PARAMETERS, own, _UNCONVERTED, *map("=".join, passwords.items())]
        if "PGCONNECT_TIMEOUT" not in os.environ:
            parameters.insert(0, f"connect_timeout={min(self._timeout, _CONNECT_SECONDS)}")
        if not _NAMES_A_SERVER.search(bare) and not any(map(os.environ.get, _SERVER_VARIABLES)):
            # The empty host is libpq's own default.
            parameters.insert(0, f"host=,{quote(SOCKET_FOLDER, safe='')}")
        whole = f"{location}?{'&'.join(filter(None, parameters))}"
        self._handles.append(adbc_driver_postgresql.connect(whole))
        self._handles.append(adbc.AdbcConnection(self._handles[0]))
        connection: adbc.AdbcConnection = self._handles[1]
        return connection

    def run(self, sql: str) -> None:
        with self._statement(sql) as statement:
            self._with_timeout(statement.execute_update)

    def schema(self, sql: str) -> pa.Schema:
        with self._statement(sql) as statement:
            return pa.schema(self._with_timeout(statement.execute_schema))

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._statement(sql) as statement:
            statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(CHUNK_BYTES)})
            stream, _ = self._with_timeout(statement.execute_query)
            reader = self._with_timeout(
                lambda: AdbcRecordBatchReader._import_from_c(stream.address)
            )
            self._handles.append(reader)
            batches = iter(reader)
            while (batch := self._with_timeout(lambda: next(batches, None))) is not None:
                yield batch

    @contextmanager
    def _statement(self, sql: str) -> Iterator[adbc.AdbcStatement]:
        try:
            statement = adbc.AdbcStatement(self._connection)
            self._handles.append(statement)
            statement.set_sql_query(sql)
            yield statement
        except (adbc.Error, pa.ArrowException, OSError) as error:
            state = getattr(error, "sqlstate", None) or ""
            advice = "" if "SNAPSHOT" in sql else _advice_on_statement(state)
            raise self._failure(error, advice) from None

    def _failure(self, error: Exception, advice: str) -> NewsmillError:
        """Wrong input if there is `advice` on mending it, and else a fault that may pass."""
        words = without_password(_DRIVER_WORDS.sub("", str(error))).strip()
        if advice:
            return InputError(f"{self._name} cannot be read: {words}\n{advice}")
        return NewsmillError(f"{self._name} is not available: {words}\nTry again when it is up.")

    def _with_timeout(self, call: Callable[[], T]) -> T:
        """Run `call` on a thread, and give up on it after the timeout.

        A frozen server still answers keepalives, and libpq would wait for it for ever.
        """
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

        self._last_call = outcome
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(self._timeout)
        if not outcome.done():
            raise NewsmillError(
                f"{self._name} sent nothing for {self._timeout} seconds. "
                "Try again, or raise source.timeout_seconds if the query is that slow."
            )
        return outcome.result()

    def close(self) -> None:
        """Close the connection: at once, or when a call that timed out returns."""
        self._last_call.add_done_callback(self._release)

    def _release(self, _: object) -> None:
        while self._handles:
            self._handles.pop().close()


def _advice_on_connecting(words: str) -> str:
    if _WRONG_PASSWORD.search(words):
        return "Check the user and the password (PGPASSWORD or ~/.pgpass)."
    return "Check the address." if _REFUSED.search(words) else ""


def _advice_on_statement(state: str) -> str:
    if state == _NO_PRIVILEGE:
        return "Grant the user SELECT on the columns that are read, or choose in source.columns."
    return "Check source.table or source.query." if state.startswith(_WRONG_INPUT) else ""

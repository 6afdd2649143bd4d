"""Requests to OpenML's REST API and file stores, repeated while the fault is one that passes."""

import contextlib
import hashlib
import io
import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from xml.etree import ElementTree

import requests
from tqdm import tqdm
from urllib3.exceptions import MaxRetryError

from bandit_bench import __version__

log = logging.getLogger(__name__)

CONNECT, SILENCE = 5.0, 60.0  # seconds to make a connection, and to wait for its next byte
PAUSES = (2.0, 5.0, 15.0)  # seconds before each further attempt
_BUSY = "107"  # OpenML's code for a database under too much load


class ServerError(Exception):
    """OpenML did not give what was asked. The message is the cause."""


class UnreachableError(ServerError):
    """No connection could be made. It is not tried again, so that no network is told at once."""


class PassingError(ServerError):
    """The same request may well succeed later."""


def ask(path: str) -> ElementTree.Element:
    """The API's reply. A caller's own choice of server in the openml package carries over."""
    theirs = getattr(getattr(sys.modules.get("openml"), "config", None), "server", None)
    server = os.environ.get("BANDIT_BENCH_OPENML") or theirs or "https://www.openml.org/api/v1/xml"

    def once() -> ElementTree.Element:
        _get(f"{server.rstrip('/')}/{path}", body := io.BytesIO(), quiet=True)
        try:
            return ElementTree.fromstring(body.getvalue())
        except ElementTree.ParseError:
            raise PassingError("the server's reply is not OpenML's XML") from None

    return _patiently(once)


def download(url: str, path: Path, md5: str | None = None) -> None:
    def once() -> None:
        with path.open("w+b") as file:
            _get(url, file, quiet=not log.isEnabledFor(logging.INFO))
            file.seek(0)
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        if md5 and digest.hexdigest() != md5:
            raise PassingError("the file does not match OpenML's checksum")

    _patiently(once)


def _patiently[T](once: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return once()
        except PassingError as error:
            log.info(f"OpenML: {error}; trying again in {pause:g} seconds")
            time.sleep(pause)
    return once()


def _get(url: str, into: IO[bytes], quiet: bool) -> None:
    host, agent = urlsplit(url).netloc, {"User-Agent": f"bandit-bench/{__version__}"}
    try:
        with requests.get(url, headers=agent, stream=True, timeout=(CONNECT, SILENCE)) as reply:
            if not reply.ok:
                raise _refusal(reply)
            size = int(reply.headers.get("Content-Length", 0)) or None
            with tqdm(total=size, unit="B", unit_scale=True, disable=quiet) as bar:
                bar.mininterval = 0.2 if sys.stderr.isatty() else 10
                for chunk in reply.iter_content(2**16):
                    bar.update(into.write(chunk))
    except requests.RequestException as error:
        inner = error.args[0] if error.args else error
        if isinstance(inner, MaxRetryError):
            reason = getattr(inner.reason, "__cause__", None) or inner.reason
            raise UnreachableError(f"no connection to {host}: {reason}") from None
        if isinstance(error, ValueError):
            raise ServerError(f"{url!r} is not a usable address") from None
        silent = "timed out" in str(inner)
        what = f"was silent for {SILENCE:g} seconds" if silent else "cut its reply short"
        raise PassingError(f"{host} {what}") from None


def _refusal(reply: requests.Response) -> ServerError:
    code, cause = None, f"the server answered HTTP {reply.status_code} {reply.reason}"
    with contextlib.suppress(ElementTree.ParseError):
        error = ElementTree.fromstring(reply.content)
        if code := error.findtext("{*}code"):
            cause = f"{error.findtext('{*}message')}, code {code}"
    passing = code == _BUSY or reply.status_code >= 500 or reply.status_code in (408, 429)
    return PassingError(cause) if passing else ServerError(cause)

"""Finds the file system behind a path or URL, and names the place without its credentials."""

import os
import re
from typing import Any

from dask_seqclust.errors import InputError

SILENCE_SECONDS = 300
_EXTRAS = {"s3": "s3", "s3a": "s3"}


def is_url(location: object) -> bool:
    return "://" in str(location)


def redacted(text: object) -> str:
    """`text` on one line, without the user, password and query of any URL in it."""
    anonymous = re.sub(r"(?<=://)[^\s?]*@", "", str(text))
    return " ".join(re.sub(r"(://[^\s?]*)\?\S*", r"\1", anonymous).split())


def cause(error: BaseException) -> str:
    """What went wrong, fit to stand in a message."""
    return redacted(getattr(error, "strerror", None) or error) or type(error).__name__


def file_system(location: str | os.PathLike[str]) -> tuple[Any, str]:
    """The fsspec file system of `location`, and the path in it."""
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(os.fspath(location), **_settings(str(location)))
    except ImportError as error:
        extra = _EXTRAS.get(str(location).partition("://")[0])
        advice = install_advice(extra) if extra else cause(error)
        raise InputError(f"{redacted(location)}: needs another package; {advice}") from None
    except Exception as error:  # each back end has errors of its own
        raise InputError(f"{redacted(location)}: cannot be opened: {cause(error)}") from None
    return system, path.rstrip("/") or "/"


def _settings(location: str) -> dict[str, Any]:
    """aiohttp gives a whole transfer five minutes. A large file may take any time but silence."""
    if not location.startswith(("http://", "https://")):
        return {}
    from aiohttp import ClientTimeout

    timeout = ClientTimeout(total=None, sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
    return {"client_kwargs": {"timeout": timeout}}


def install_advice(extra: str) -> str:
    return f"install the extra dask-seqclust[{extra}]: pip install '.[{extra}]' in the checkout"

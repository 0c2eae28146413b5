"""Splits a session that was typed as one argument."""

import re

_PAGE = re.compile(r'"([^"]+)"|([^\s,]+)')


def split_pages(text: str) -> list[str]:
    """Pages between spaces, commas or arrows. One in double quotes may hold any of those."""
    return [quoted or bare for quoted, bare in _PAGE.findall(text) if bare != "→"]

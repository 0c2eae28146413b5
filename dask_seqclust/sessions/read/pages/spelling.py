"""Pages as people read them: `/Café` for `/Caf%C3%A9`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Decoded, these would split a path anew, or be decoded a second time.
_RESERVED = "%/?#"
_ESCAPES = re.compile("(?:%[0-9A-Fa-f]{2})+")
_PARTS = re.compile("[^/?#&=]+")


def readable(page: str) -> str:
    """A query keeps the escapes of all but its letters, and so its structure."""
    if "%" not in page:
        return page
    path, mark, query = page.partition("?")
    return _decoded(path, letters_only=False) + mark + _decoded(query, letters_only=True)


def respelled(pages: Sequence[str], held: Iterable[str]) -> list[str]:
    """Each part of a page in the spelling that it has among the `held` pages, if it is there."""
    held = list(held)
    if not any("%" in page for page in (*held, *pages)):
        return list(pages)
    parts = {part for page in held for part in _PARTS.findall(page)}
    spelling = {readable(part): part for part in sorted(parts)}

    def as_held(found: re.Match[str]) -> str:
        return found[0] if found[0] in parts else spelling.get(readable(found[0]), found[0])

    return [_PARTS.sub(as_held, page) for page in pages]


def _decoded(text: str, letters_only: bool) -> str:
    def shown(letter: str) -> str:
        if letter.isalnum() if letters_only else letter.isprintable() and letter not in _RESERVED:
            return letter
        return "".join(f"%{byte:02X}" for byte in letter.encode(errors="surrogateescape"))

    def run(found: re.Match[str]) -> str:
        letters = bytes.fromhex(found[0].replace("%", "")).decode(errors="surrogateescape")
        return "".join(map(shown, letters))

    return unicodedata.normalize("NFC", _ESCAPES.sub(run, text))

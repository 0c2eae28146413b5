"""The languages that have a Snowball stemmer, and their stop words."""

from functools import cache
from importlib.resources import files

from dask_seqclust.errors import InputError

LANGUAGES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "czech": "cs",
    "danish": "da", "dutch": "nl", "english": "en", "esperanto": "eo", "estonian": "et",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt",
    "nepali": "ne", "norwegian": "no", "persian": "fa", "polish": "pl", "portuguese": "pt",
    "romanian": "ro", "russian": "ru", "serbian": "sr", "sesotho": "st", "spanish": "es",
    "swedish": "sv", "tamil": "ta", "turkish": "tr", "yiddish": "yi",
}  # fmt: skip


def language_named(given: str) -> str:
    """The language with this name or two-letter code."""
    for name, code in LANGUAGES.items():
        if given.lower() in (name, code):
            return name
    raise InputError(
        f'no stemmer for the language "{given}"; leave the language out, '
        f"or choose one of {', '.join(LANGUAGES)}"
    )


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "english":
        # Ready English lists also drop "computer", "web" and "made".
        return _listed("english-stop-words.txt")
    from stopwordsiso import stopwords

    return frozenset(stopwords(LANGUAGES[language]))


@cache
def web_words() -> frozenset[str]:
    """Words that tell what kind of page a result is, but not what it is about."""
    return _listed("web-words.txt")


def _listed(name: str) -> frozenset[str]:
    listed = files("dask_seqclust.snippets").joinpath("data", name)
    return frozenset(listed.read_text(encoding="utf-8").split())

"""The languages that have a Snowball stemmer or a list of stop words, and those lists."""

from functools import cache
from importlib.resources import files

from stopwordsiso import stopwords

from dask_seqclust.errors import InputError

AUTO, ENGLISH = "auto", "english"
LANGUAGES = {
    "afrikaans": "af", "arabic": "ar", "armenian": "hy", "basque": "eu", "bengali": "bn",
    "breton": "br", "bulgarian": "bg", "catalan": "ca", "chinese": "zh", "croatian": "hr",
    "czech": "cs", "danish": "da", "dutch": "nl", "english": "en", "esperanto": "eo",
    "estonian": "et", "finnish": "fi", "french": "fr", "galician": "gl", "german": "de",
    "greek": "el", "gujarati": "gu", "hausa": "ha", "hebrew": "he", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "japanese": "ja",
    "korean": "ko", "kurdish": "ku", "latvian": "lv", "lithuanian": "lt", "malay": "ms",
    "marathi": "mr", "nepali": "ne", "norwegian": "no", "persian": "fa", "polish": "pl",
    "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sr", "sesotho": "st",
    "slovak": "sk", "slovenian": "sl", "somali": "so", "spanish": "es", "swahili": "sw",
    "swedish": "sv", "tagalog": "tl", "tamil": "ta", "thai": "th", "turkish": "tr",
    "ukrainian": "uk", "urdu": "ur", "vietnamese": "vi", "yiddish": "yi", "yoruba": "yo",
    "zulu": "zu",
}  # fmt: skip


def language_named(given: str) -> str:
    """The language with this name or two-letter code, or `AUTO`."""
    for name, code in {AUTO: AUTO, **LANGUAGES}.items():
        if given.lower() in (name, code):
            return name
    raise InputError(
        f'no stemmer or stop words for the language "{given}"; leave the language out, '
        f"or choose one of {', '.join(LANGUAGES)}"
    )


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        # Ready English lists also drop "computer", "web" and "made".
        return _listed("english-stop-words.txt")
    return frozenset(stopwords(LANGUAGES[language]))


@cache
def web_words() -> frozenset[str]:
    """Parts of addresses, and the sites that turn up for any query, whatever its topics."""
    return _listed("web-words.txt")


@cache
def page_words() -> frozenset[str]:
    """They tell what kind of page a result is. That helps to group results, but names no topic."""
    return _listed("page-words.txt")


def _listed(name: str) -> frozenset[str]:
    listed = files("dask_seqclust.snippets").joinpath("data", name)
    return frozenset(listed.read_text(encoding="utf-8").split())

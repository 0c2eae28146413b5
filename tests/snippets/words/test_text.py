"""Cleaning, tokens and meanings."""

import lzma
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import Stemmer

from dask_seqclust.snippets.languages import LANGUAGES, stop_words
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.meanings import hypernym, meaning_key, stem_key
from dask_seqclust.snippets.words.text import SNIPPET, TITLE, clean
from dask_seqclust.snippets.words.tokens import words_in
from dask_seqclust.snippets.words.vocabulary import BREAK

ROOT = Path(__file__).parents[3]
meaning = meaning_key("english")


def kept(text, query="", **settings):
    words = clean([Result(text)], query, Settings(**settings), meaning_key)
    return [words.spelling(at) if key else "|" for at, key in enumerate(words.keys)][:-1]


def test_the_papers_example_of_a_repeated_word():
    text = "He is a taxi driver and he drives a taxi in the city"
    assert kept(text) == ["taxi", "driver", "taxi", "city"]


def test_numbers_and_the_query_go():
    assert kept("Jaguars: 2 new cars for 1,500", query="jaguar") == ["new", "cars"]


def test_punctuation_and_addresses_end_a_phrase_but_hyphens_do_not():
    text = "Shop.com sells well-known cars - see http://example.com/a now, red"
    assert kept(text) == ["Shop", "|", "sells", "well", "known", "cars", "|", "see", "|", "red"]


def test_no_phrase_runs_from_title_to_snippet_or_to_the_next_result():
    results = [Result("green", "red"), Result(""), Result("blue\0pink")]
    words = clean(results, "", Settings(), lambda _: str)
    assert words.keys == ["red", BREAK, "green", BREAK, "blue", "pink", BREAK]
    assert words.owners.tolist() == [0, 0, 0, 0, 2, 2, 2]
    assert words.fields.tolist() == [TITLE] * 2 + [SNIPPET] * 5


def test_a_stop_phrase_goes_only_as_a_whole():
    text = "Terms of Service for a bus service"
    assert kept(text, stop_words=frozenset(["terms of service"])) == ["bus", "service"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Verdi’s C++ and C# in the U.S.", ["verdi", "c++", "and", "c#", "in", "the", "u.s"]),
        ("l'avocat d'Orléans", ["avocat", "orléans"]),
        ("cafe\u0301 Straße İzmir", ["café", "straße", "izmir"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("தமிழ் மொழி", ["தமிழ்", "மொழி"]),
        ("اللُّغَة می\u200cخواهم", ["اللُّغَة", "می\u200cخواهم"]),
        ("สัตว์ป่า 한국어 Ελλάδα", ["สัตว์", "ป่า", "한국어", "ελλάδα"]),
        ("iPhoneのカメラ性能", ["iphone", "の", "カメラ", "性能"]),
        ("这款手机的屏幕，很耐用", ["这", "款", "手机", "的", "屏幕", "很", "耐用"]),
        ("𠀀𠀁，手机屏幕", ["𠀀", "𠀁", "手机", "屏幕"]),
        ("AT&T's 1,500.50 a+b #1 x_y A.B", ["at&t", "1,500.50", "a", "b", "1", "x", "y", "a", "b"]),
    ],
)
def test_words_in_any_script_stay_whole(text, words):
    assert words_in(text) == [unicodedata.normalize("NFC", word) for word in words]


@pytest.mark.parametrize(
    "words", ["doctor physicians", "child children", "wrote written writes", "car automobile"]
)
def test_synonyms_and_irregular_forms_have_one_meaning(words):
    assert len(set(map(meaning, words.split()))) == 1


def test_rare_senses_do_not_join_words():
    words = ["paper", "newspaper", "car", "machine", "dog", "cat", "game", "plot"]
    assert len(set(map(meaning, words))) == len(words)


def test_hypernyms():
    assert hypernym("poodles") == "dog"
    assert hypernym("xyzzy") is None


@pytest.mark.parametrize(
    ("language", "words"), [("korean", "김치 김치는 김치에서"), ("ukrainian", "футбол футболу")]
)
def test_a_language_without_a_stemmer_has_rough_stems(language, words):
    assert set(map(stem_key(language), words.split())) == {words.split()[0]}


def test_a_users_term_is_one_word_in_a_script_without_spaces():
    assert kept("智能手机电池", stop_words=frozenset(["手机"])) == ["智能", "|", "电池"]


def test_every_snowball_language_is_offered():
    assert set(LANGUAGES) >= {name for name in Stemmer.algorithms() if "porter" not in name}
    assert all(stem_key(language)("x") for language in LANGUAGES)
    without = {language for language in LANGUAGES if not stop_words(language)}
    assert without == {"nepali", "serbian", "tamil", "yiddish"}


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs Debian's wordnet-base")
def test_the_table_of_meanings_is_what_its_script_derives(tmp_path):
    derived = tmp_path / "meanings.txt.xz"
    script = ROOT / "scripts" / "derive_wordnet.py"
    subprocess.run([sys.executable, script, "--output", derived], check=True)
    shipped = ROOT / "dask_seqclust" / "snippets" / "data" / derived.name
    assert lzma.decompress(derived.read_bytes()) == lzma.decompress(shipped.read_bytes())

"""The default method, with no option, outside English. The texts are model-written."""

import pytest

from dask_seqclust.snippets.cluster import cluster_snippets
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.meanings import meaning_key
from dask_seqclust.snippets.words.text import clean

# Two topics in turn, and their labels.
TWO_TOPICS = {
    "japanese": (
        "東京の天気予報は明日も晴れです|新型スマートフォンのカメラ性能を比較しました"
        "|週末の天気予報では雨が降るでしょう|このスマートフォンは電池が長持ちします"
        "|大阪の天気予報と気温について|スマートフォンの画面を修理する方法",
        {"天気予報", "スマートフォン"},
    ),
    "thai": (
        "สูตรอาหารไทยที่ทำได้ง่ายและอร่อย|ผลการแข่งขันฟุตบอลเมื่อคืนนี้|ร้านอาหารไทยที่อร่อยในกรุงเทพ"
        "|นักฟุตบอลที่ยิงประตูได้มากที่สุด|วิธีทำอาหารไทยสำหรับครอบครัว|ตารางการแข่งขันฟุตบอลของทีมชาติ",
        {"อาหารไทย", "แข่งขันฟุตบอล"},
    ),
    "russian": (
        "Как приготовить борщ, и что для этого нужно|Футбольный матч был перенесён, и это не всё"
        "|Рецепт борща, который вы ещё не пробовали|Все матчи по футболу, которые вы ещё не видели"
        "|С чем едят борщ, если он уже остыл|После матча футболисты не стали ни с кем говорить",
        {"борщ", "матч"},
    ),
    "finnish": (
        "Jääkiekon maailmanmestaruus on nyt ratkennut|Saunan lämmitys on helppoa, kun se tehdään"
        "|Jääkiekossa on nyt uusi sääntö, ja se on hyvä|Saunassa on kuuma, ja se on hyvä"
        "|Jääkiekkoa pelataan talvella, kun on kylmä|Saunaan mennään illalla, kun on kylmä",
        {"Jääkiekon", "Saunan"},
    ),
    "arabic": (
        "أسعار النفط ترتفع في الأسواق من جديد|مباراة كرة القدم في هذا المساء"
        "|انخفاض سعر النفط بعد قرار من أوبك|فريق كرة القدم يفوز في البطولة"
        "|إنتاج النفط في هذا العام|لاعب كرة القدم ينتقل إلى ناد جديد",
        {"النفط", "كرة القدم"},
    ),
}


def groups(texts):
    return sorted(cluster.members for cluster in cluster_snippets(texts))


def read(texts):
    return clean(list(map(Result, texts)), "", Settings(), meaning_key)


@pytest.mark.parametrize("language", TWO_TOPICS)
def test_topics_and_their_labels(language):
    joined, labels = TWO_TOPICS[language]
    texts = joined.split("|")
    assert read(texts).languages[language] == len(texts)
    assert groups(texts) == [(0, 2, 4), (1, 3, 5)]
    assert {cluster.label for cluster in cluster_snippets(texts)} == labels


def test_the_parts_of_compounds_match():
    texts = ["Fußballtrainer", "Steuererklärung", "Frauenfußball", "Einkommensteuer"]
    assert groups([*texts, "Fußballstadion", "Steuerberater"]) == [(0, 2, 4), (1, 3, 5)]


def test_each_result_loses_the_stop_words_of_its_own_language():
    english = [f"The war is over for the man in hat {at}" for at in range(40)]
    words = read([*english, *["Das war es, was man mit dem Hut gemeint hat"] * 3])
    assert words.languages == {"english": 40, "german": 3}
    kept = [(words.owners[at], words.spelling(at)) for at, key in enumerate(words.keys) if key]
    assert [word for owner, word in kept if owner == 0] == ["war", "man", "hat"]
    assert [word for owner, word in kept if owner == 42] == ["Hut", "gemeint"]


def test_a_few_look_alikes_leave_results_english():
    assert read(["pickup van", "die casting", "diesel truck"]).languages == {"english": 3}


def test_one_topic_is_one_cluster_and_unrelated_results_are_none():
    assert groups([f"苹果手机电池{end}" for end in ("维修", "更换", "寿命", "价格")]) == [
        (0, 1, 2, 3)
    ]
    assert groups(["Die Katze schläft auf dem Sofa", "Eine Katze jagt die Maus"]) == [(0, 1)]
    unrelated = ["Die Katze schläft", "Der Kredit ist nicht günstig", "Mit dem Zug nach Rom"]
    assert groups(unrelated) == []

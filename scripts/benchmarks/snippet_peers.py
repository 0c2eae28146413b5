"""What snippet methods are measured against: TF-IDF with average link, and gold descriptions."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from dask_seqclust.snippets.languages import stop_words
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Cluster
from dask_seqclust.snippets.scores import CLUSTERS_READ
from dask_seqclust.snippets.words.meanings import stem_key
from dask_seqclust.snippets.words.tokens import words_in

# These have descriptions of their topics, and Carrot2's answers.
WEB_SETS = ("ambient", "semeval2013")
OTHER_SETS = ("stackoverflow", "german", "chinese", "turkish")


def data_sets(folder: Path) -> dict[str, list[Query]]:
    places = {name: folder / name for name in WEB_SETS}
    places |= {name: folder / "other-text" / f"{name}.csv.gz" for name in OTHER_SETS}
    return {name: list(read_queries(place)) for name, place in places.items()}


def tf_idf_link(query: Query, cut: float = 0.015) -> list[list[int]]:
    """scikit-learn's TF-IDF without the query's words, and SciPy's average link."""
    texts = [f"{result.title} {result.snippet}" for result in query.results]
    ignored = [*ENGLISH_STOP_WORDS, *query.terms.lower().split()]
    bags = TfidfVectorizer(stop_words=ignored, sublinear_tf=True).fit_transform(texts)
    distances = squareform(1 - (bags @ bags.T).toarray(), checks=False).clip(0)
    labels = fcluster(linkage(distances, "average"), 1 - cut, "distance")
    sizes = Counter(labels.tolist()).most_common()
    return [(labels == label).nonzero()[0].tolist() for label, size in sizes if size > 1]


def descriptions(folder: Path) -> dict[str, str]:
    lines = (folder / "subTopics.txt").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split("\t", 1) for line in lines if "\t" in line)


def label_overlaps(
    clusters: Sequence[Cluster], query: Query, described: dict[str, str]
) -> list[tuple[float, int]]:
    """For each of the first clusters, the share of its label's stems that are in the description
    of its commonest gold subtopic, and how many of its results have that subtopic.

    Stop words and the query's words do not count, nor do clusters that are mostly "Other".
    """

    def stems(text: str) -> set[str]:
        return {stem_key("english")(word) for word in set(words_in(text)) - stop_words("english")}

    overlaps = []
    for cluster in clusters[:CLUSTERS_READ]:
        classes = Counter(name for at in cluster.members for name in query.gold[at])
        for name, size in classes.most_common(1):
            if described.get(name, "Other") != "Other":
                label = stems(cluster.label) - stems(query.terms)
                overlaps.append((len(label & stems(described[name])) / max(1, len(label)), size))
    return overlaps

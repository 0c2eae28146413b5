"""A result as text for the terminal."""

from collections.abc import Iterator, Sequence

from dask_seqclust.sessions.describe.make_up import MakeUp
from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.results import sentences
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.wording import path_text, percent, points, shorten

TextRows = list[list[str]]
_COMPARED_CLUSTERS = 10


def terminal_text(result: Findings) -> str:
    parts = (_changes, _run, _overview, _set_aside, _goals, _comparisons, _trust)
    return "\n\n".join(filter(None, ("\n".join(part(result)) for part in parts)))


def reading_lines(result: Findings) -> list[str]:
    reading = result.placement.sessions.reading
    was_read = describe_reading(reading) if "format" in reading else []
    return list(dict.fromkeys([*was_read, *reading.get("selections", ())]))


def overview(result: Findings) -> TextRows:
    """The clusters as rows of text, under a row of column names."""
    shown = [*result.clusters, *[result.outliers] * bool(result.outliers.size)]
    columns = {
        "cluster": [str(cluster.id) for cluster in shown],
        f"{result.unit}s": [f"{cluster.size:,}" for cluster in shown],
        "share": [percent(cluster.share) for cluster in shown],
    }
    if result.was_assigned:
        columns["before"] = [percent(cluster.share_before) for cluster in shown]
        columns["change"] = [points(cluster.change) for cluster in shown]
    for at, title in enumerate(_goal_titles(result)):
        columns[title] = [percent(cluster.goals[at].rate) for cluster in shown]
    fits = (cluster.name_share for cluster in shown)
    columns["fit name"] = ["" if share is None else percent(share, 0) for share in fits]
    columns["name"] = [shorten(cluster.name, 120) for cluster in shown]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _goal_titles(result: Findings) -> list[str]:
    count = len(result.goals)
    return [f"goal {at}" if count > 1 else "goal" for at in range(1, count + 1)]


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Figures to the right, and the last column as it is."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows)


def _changes(result: Findings) -> Iterator[str]:
    if said := sentences.first_changes(result):
        yield "What changed since the model's own run:"
        yield from (f"- {sentence}" for sentence in said)
        if len(result.changes) > sentences.CHANGES_SHOWN:
            yield f"All {len(result.changes):,} changes are in summary.json."
    elif result.was_assigned:
        yield sentences.no_change(result)


def _run(result: Findings) -> Iterator[str]:
    screening, model = result.placement.screening, result.model
    yield from (shorten(line, 400) for line in reading_lines(result))
    if aside := screening.describe_set_aside():
        yield f"Set aside: {aside}."
    search = "" if result.was_assigned else f"{model.search} search, "
    # Only k-medoids searches for a low loss.
    figures = f", {search}loss {result.loss:,.2f}, {percent(result.tied_share)} tied"
    yield (
        f"{sentences.headline(result)} ({len(screening.compared.distinct):,} distinct): "
        f"method {model.method}{figures if model.method == 'medoids' else ''}."
    )


def _overview(result: Findings) -> Iterator[str]:
    return _aligned(overview(result))


def _set_aside(result: Findings) -> Iterator[str]:
    if not (single := result.placement.screening.single_pages()).is_empty():
        pages = (f"{shorten(page, 40)} {count:,}" for page, count in single.head(5).iter_rows())
        yield f"Single-page sessions: {', '.join(pages)}{', …' * (len(single) > 5)}"


def _goals(result: Findings) -> Iterator[str]:
    for at, (title, goal) in enumerate(zip(_goal_titles(result), result.goals, strict=True)):
        yield f"{title.capitalize()}: {sentences.goal_sentence(result, at)}"
        yield sentences.funnel_sentence(goal)
        rows = [["reached", "lost", "left site", "step, and where the lost went instead"]]
        for page, reached, lost, ended, instead in goal.everyone.steps:
            others = ", ".join(f"{shorten(page, 40)} {count:,}" for page, count in instead.items())
            step = path_text([page], 1) + f" ({others})" * bool(others)
            rows.append([*(f"{count:,}" for count in (reached, lost, ended)), step])
        yield from _aligned(rows) if goal.goal.funnel else ()
        for reason, who in sentences.SET_ASIDE_ROWS.items():
            if (rate := goal.set_aside(reason).rate).sessions:
                yield f"{who}: {rate.sessions:,}, of which {percent(rate.rate)} reach the goal."


def _comparisons(result: Findings) -> Iterator[str]:
    for make_up in result.make_ups:
        yield f"By {shorten(make_up.column)}, each value's share in each cluster:"
        yield from _aligned(_comparison(result, make_up))
    yield from (test.sentence() for test in result.discrepancies)


def _comparison(result: Findings, make_up: MakeUp) -> TextRows:
    ids = range(min(result.placement.k, _COMPARED_CLUSTERS))
    goals = [f"{title} (95%)" for title in _goal_titles(result)]
    return [[f"{result.unit}s", *map(str, ids), *goals, "value"]] + [
        [
            f"{segment.sessions:,}",
            *(percent(segment.clusters[at].rate, 0) for at in ids),
            *(f"{percent(r.rate)} ({percent(r.low)} to {percent(r.high)})" for r in segment.goals),
            shorten(segment.value),
        ]
        for segment in make_up.segments
    ]


def _trust(result: Findings) -> Iterator[str]:
    if result.k_range:
        yield result.k_range.text()
    if result.choice:
        yield result.choice.reason
    verdict, reason = sentences.trust(result)
    if verdict:
        yield f"{verdict}. {reason}"
    yield from result.notes

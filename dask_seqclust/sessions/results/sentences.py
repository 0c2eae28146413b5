"""The main findings in plain words, for the terminal and the top of the report."""

from collections.abc import Sequence
from dataclasses import fields

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.compare.changes import Change
from dask_seqclust.sessions.describe.conversion import GoalResult
from dask_seqclust.sessions.results.findings import Findings, SessionCluster
from dask_seqclust.sessions.wording import counted, either, path_text, percent, shorten

CHANGES_SHOWN = 6
STABLE = 0.75  # Hennig's bound on the overlap of a cluster with its resampled self
SET_ASIDE_ROWS = {"in-funnel": "Began in the funnel", "single-page": "One page before any funnel"}
_FEWEST_TO_RANK, _MOST_SHARING = 10, 3


def headline(result: Findings) -> str:
    sessions, clusters = (
        counted(result.compared, result.unit),
        counted(result.placement.k, "cluster"),
    )
    return f"{sessions} {'assigned to' if result.was_assigned else 'in'} {clusters}"


def quoted(cluster: SessionCluster) -> str:
    return f"“{shorten(cluster.name, 120)}”"


def first_changes(result: Findings) -> list[str]:
    """Those that matter most, after `assign`."""
    goals = {("page", change.subject) for change in result.changes if change.kind == "goal"}
    news = [change for change in result.changes if change[:2] not in goals]
    # Sessions that fit badly swell some clusters and shrink the rest, which is no further news.
    news = [change for change in news if not (result.misfits and change.kind == "cluster")]
    said = [_change(change, result) for change in news[:CHANGES_SHOWN]]
    return [*said, _misfits(result)] if result.misfits else said


def no_change(result: Findings) -> str:
    if not result.comparable:
        return (
            "No changes were sought, as the model's own run had sessions beyond this selection. "
            "To follow a selection over time, cluster it."
        )
    only = "" if result.model.census else " This model can only compare the clusters' shares."
    return f"Nothing has changed beyond chance since the model's own run.{only}"


def goal_sentence(result: Findings, at: int) -> str:
    """The overall rate, and the clusters that convert best and worst beyond chance."""
    goal, unit = result.goals[at], result.unit
    overall = f"{percent(goal.overall.rate)} of all {unit}s reach {shorten(goal.page)}."
    ranked = [cluster for cluster in result.clusters if cluster.size >= _FEWEST_TO_RANK]
    ranked.sort(key=lambda cluster: cluster.goals[at].rate)
    if len(ranked) < 2 or not goal.overall.reached:
        return overall
    best, worst = _leading(ranked[::-1], at), _leading(ranked, at)
    # To say that most clusters share a place is no news, unless there is no other.
    most = max(_MOST_SHARING, min(len(best), len(worst)))
    places = ((best, "best"), (worst, "worst"))
    claims = [_extreme(some, at, word) for some, word in places if 0 < len(some) <= most]
    if len(worst) == 1 < len(best):  # the one that stands alone is the news
        claims.reverse()
    return " ".join([overall, *(claims or ["The clusters differ in that by no more than chance."])])


def funnel_sentence(goal: GoalResult) -> str:
    steps = goal.goal.steps
    if len(steps) == 1:
        return f"No funnel leads to {shorten(goal.page)}: only what follows it is left out."
    worst = max(goal.everyone.steps, key=lambda step: step.lost)
    leak = f" Most are lost at {shorten(worst.page)}: {worst.lost:,} of {worst.reached:,}."
    return f"Funnel: {path_text(steps, len(steps))}.{leak * bool(worst.lost)}"


def trust(result: Findings) -> tuple[str, str]:
    """A verdict in two or three words, and why."""
    quality, weakness = result.quality, result.model.weakness
    if weakness and not quality:
        return "Weak structure", f"In the model's own run: {weakness}"
    if not quality:
        return "", ""
    if quality.weak_structure:
        return "Weak structure", quality.reason
    if (quality.stability or 1) < STABLE:
        return (
            "Fair structure",
            f"The clusters are real, but their borders are not firm. {quality.reason}",
        )
    return "Clear structure", quality.reason


def measure_text(result: Findings) -> str:
    """Its name, with the options that it takes."""
    stored = result.model.measure
    taken = {option.name for option in fields(Measure.from_json(stored).metric)} - {"learned"}
    options = ", ".join(
        f"{name.replace('_', ' ')} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in stored.items()
        if name in taken
    )
    return f"{stored['name']} ({options})" if options else str(stored["name"])


def _leading(ranked: Sequence[SessionCluster], at: int) -> list[SessionCluster]:
    """The first, and any that only chance parts from it, if they are clear of the last."""
    first, last = ranked[0].goals[at], ranked[-1].goals[at]
    rates = ((cluster, cluster.goals[at]) for cluster in ranked)
    return [one for one, rate in rates if rate.differs_from(last) and not rate.differs_from(first)]


def _extreme(clusters: Sequence[SessionCluster], at: int, word: str) -> str:
    rates = sorted(cluster.goals[at].rate for cluster in clusters)
    span = " to ".join(dict.fromkeys(map(percent, (rates[0], rates[-1]))))
    who = either(list(map(quoted, clusters)), "and") if len(clusters) < 3 else None
    verb = "converts" if len(clusters) == 1 else "convert"
    return f"{who or f'{len(clusters)} clusters'} {verb} {word}, at {span}."


def _change(change: Change, result: Findings) -> str:
    subject, units = shorten(str(change.subject), 120), f"{result.unit}s"
    before, after = percent(change.before), percent(change.after)
    moved = f"{'rose' if change.after > change.before else 'fell'} from {before} to {after}"
    match change.kind:
        case "goal" if change.cluster is None:
            return f"Conversion to {subject} {moved}."
        case "goal":
            cluster = result.clusters[change.cluster or 0]
            return f"In {quoted(cluster)}, conversion to {subject} {moved}."
        case "page" if not change.before:
            return f"{subject} is new: {after} of {units} now reach it."
        case "page" if not change.after:
            return f"{subject} is gone: {before} of {units} used to reach it."
        case "page":
            return f"The share of {units} that reach {subject} {moved}."
        case "step":
            first, _, second = map(shorten, str(change.subject).partition(" > "))
            return f"Of the {units} at {first}, those that go on to {second} {moved}."
        case "cluster":
            return f"The share of {quoted(result.clusters[int(subject)])} {moved}."
    return f"The share of {units} in no cluster {moved}."


def _misfits(result: Findings) -> str:
    misfits = result.misfits
    assert misfits
    said = (
        f"{percent(misfits.share)} of the compared {result.unit}s fit no cluster well, "
        f"against {percent(misfits.share_before)} before."
    )
    if misfits.claim:
        said += f" {percent(misfits.claim.share, 0)} of them share “{misfits.name}”."
    elif pages := [shorten(trait.pages[0]) for trait in misfits.profile.pages[:3]]:
        said += f" What sets them apart is {either(pages, 'and')}."
    cluster, count = next(iter(misfits.clusters.items()))
    if cluster >= 0:
        said += f" {count:,} of them swell {quoted(result.clusters[cluster])}."
    return f"{said} Cluster again to give them a place."

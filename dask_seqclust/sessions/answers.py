"""`SessionModel` and `SessionClusters`, of which each leads to the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import gather
from dask_seqclust.sessions.assigning import (
    medoid_distances,
    place,
    prototypes_of,
    scope,
    under_rules,
    veil_for,
)
from dask_seqclust.sessions.collection import SessionsLike, as_sessions
from dask_seqclust.sessions.describe.description import describe
from dask_seqclust.sessions.describe.make_up import showable_values
from dask_seqclust.sessions.describe.rules import Grouped
from dask_seqclust.sessions.model.stored import StoredModel
from dask_seqclust.sessions.prepare.goals import Goal, step_named
from dask_seqclust.sessions.prepare.screening import screen
from dask_seqclust.sessions.read.selection import as_list, narrowed
from dask_seqclust.sessions.results import sentences, summary, tables, terminal
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.results.moves import measure_moves
from dask_seqclust.sessions.wording import html_table

if TYPE_CHECKING:
    import pandas as pd


class SessionModel(StoredModel, frozen=True):
    """What a run learned, to keep as `model.json` and use on new sessions."""

    @progress.job("Assigning sessions")
    def assign(
        self,
        sessions: SessionsLike,
        *,
        goal: str | Sequence[str] | None = None,
        by: str | Sequence[str] = (),
        where: str | Sequence[str] = (),
        weight_column: str | None = None,
    ) -> "SessionClusters":
        """Give each session its cluster, or -1, and find what has changed.

        The options are those of `cluster_sessions`. The model's own goals, conditions and weight
        column hold too. A further goal is counted, but cuts no session short.
        """
        prototypes = prototypes_of(self)
        if prototypes.measure.metric.pairwise:
            raise InputError(
                "a model made from a matrix has no sessions to compare new ones with; cluster all "
                "rows together, or use SessionKMedoids.predict"
            )
        given = as_sessions(sessions)
        selections = scope(given, [*self.where, *as_list(where)], self.within)
        ruled = under_rules(given, self.rules, self.pages)
        veil = veil_for(self, ruled)
        ungrouped_veil = veil_for(self, given) if veil and given is not ruled else veil
        given, ruled = narrowed(given, selections), narrowed(ruled, selections)
        weight_column = weight_column or self.weight_column
        screening = screen(ruled, self.keep_single_page, self.goals, veil, weight_column)
        # That nobody reached a known goal this time is an answer, not a mistake.
        own = {goal.page: goal for goal in self.goals}
        asked = [g if g in own else step_named(g, ruled, self.pages) for g in as_list(goal)]
        goals = [own.get(page, Goal(page)) for page in dict.fromkeys([*asked, *own])]
        columns = [showable_values(ruled, name) for name in as_list(by)]
        found = describe(place(self, screening), goals, columns, prototypes.measure)
        comparable = {*ruled.reading.get("where", ())} <= {*self.conditions()}
        ungrouped = ungrouped_veil.over(given) if ungrouped_veil else given
        changes, misfits = measure_moves(self, found, ungrouped) if comparable else ([], None)
        return SessionClusters(
            **vars(found),
            model=self,
            claims=Grouped.of(found.placement).claims([c.name_rule for c in self.clusters]),
            medoid_distances=gather([medoid_distances(prototypes)])[0],
            changes=changes,
            misfits=misfits,
            comparable=comparable,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SessionClusters(Findings):
    """The result of `cluster_sessions`, or of a model's `assign`."""

    model: SessionModel

    @property
    def assignments(self) -> "pd.DataFrame":
        """A row for every session, as in `assignments.parquet`."""
        return self.placement.sessions.indexed(tables.assignments(self))

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """The tables that `--csv` writes beside the assignments, by name."""
        return {name: table.to_pandas() for name, table in tables.tables(self).items()}

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return summary.document(self)

    def describe(self) -> str:
        """What the command prints."""
        return terminal.terminal_text(self)

    def __repr__(self) -> str:
        return f"<{sentences.headline(self)}>"

    def _repr_html_(self) -> str:
        columns, *rows = terminal.overview(self)
        return html_table(sentences.headline(self), columns, rows)

"""What `snippets cluster` and `snippets evaluate` share."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dask_seqclust.errors import JobError

if TYPE_CHECKING:
    from dask_seqclust.snippets.batch.tally import BatchTally

ROLES = ("query", "id", "title", "snippet", "url", "gold")
METHOD_NAMES = "ssnc-link (the default), ssnc, stc, stc-gssn, sstc, msrc or cfwms"


def snippet_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add what both commands take. They get it as `understood` takes it."""

    @click.option("-o", "--output", required=True, metavar="DIR", help="Folder for the results.")
    @click.option(
        "--min-size", type=click.IntRange(min=1), default=2, help="Fewest results in a cluster."
    )
    @click.option(
        "--max-clusters", type=click.IntRange(min=1), metavar="N", help="Most clusters of a query."
    )
    @click.option("--granularity", default="normal", help="coarser, coarse, normal, fine or finer.")
    @click.option("--language", default="auto", help="A name or code, if it is not to be detected.")
    @click.option(
        "--synonyms", metavar="FILE", help="Words of one meaning on each line, with commas."
    )
    @click.option("--stop-words", metavar="FILE", help="More words to ignore, one a line.")
    @click.option("--stop-labels", metavar="FILE", help="Labels never to use, one a line.")
    @click.option(
        "--embeddings", metavar="MODEL", help="Sentence encoder: a Hugging Face name or a folder."
    )
    @click.option(
        "--store", metavar="DIR", help="Keep finished queries here, and resume from them."
    )
    @click.option("--query", help="What was searched for, where the input does not say.")
    @_column_options
    @click.option("--encoding", help="The input's encoding, if it is not detected.")
    @functools.wraps(command)
    def with_word_lists(**options: Any) -> None:
        from dask_seqclust.runtime import progress
        from dask_seqclust.snippets.read.word_lists import read_entries, read_synonyms

        progress.expect("Writing the report", 1)
        lists = {name: read_entries(options[name]) for name in ("stop_words", "stop_labels")}
        command(**options | lists | {"synonyms": read_synonyms(options["synonyms"])})

    return with_word_lists


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role in reversed(ROLES):
        explained = f"The {role} column or field, if it is not recognised."
        command = click.option(f"--{role}-column", metavar="NAME", help=explained)(command)
    return command


def finish(description: str, tally: "BatchTally", output: str) -> None:
    from dask_seqclust.files.sources import printable

    click.echo(description)
    click.echo(f"Report: {printable(output).rstrip('/')}/report.html", err=True)
    if failures := tally.describe_failures():
        raise JobError(failures)

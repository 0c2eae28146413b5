"""The command tree, and the exit status of each kind of error."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from dask_seqclust import __version__
from dask_seqclust.errors import InputError, JobError


class LazyGroup(click.Group):
    """Commands given as `module:name` in this package, each imported only when it is needed."""

    def __init__(self, name: str, *, homes: dict[str, str], **options: Any) -> None:
        super().__init__(name, **options)
        self.homes = homes

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.homes, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.homes:
            return self.commands.get(cmd_name)
        module, _, name = self.homes[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"{__package__}.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # it may not be able to spell a page's name
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise _BadInput(error.format_message()) from error
        except InputError as error:
            raise _BadInput(error.for_command) from error
        except JobError as error:
            raise click.ClickException(error.for_command) from error


class _BadInput(click.ClickException):
    exit_code = 2


main = LazyGroup(
    "seqclust",
    help="Cluster web sessions and search results on Dask.",
    homes={"demo": "demo:demo", "cluster": "cluster:cluster"},
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
click.version_option(__version__)(main)
main.add_command(
    LazyGroup(
        "sessions",
        help="Turn logs into sessions, and cluster them.",
        homes={
            "read": "sessions.read:read",
            "cluster": "sessions.cluster:cluster",
            "distances": "sessions.distances:distances",
            "align": "sessions.align:align",
            "assign": "sessions.assign:assign",
            "predict": "sessions.predict:predict",
        },
    )
)
main.add_command(
    LazyGroup(
        "snippets",
        help="Cluster each query's search results, and score the clusters.",
        homes={"cluster": "snippets.cluster:cluster", "evaluate": "snippets.evaluate:evaluate"},
    )
)

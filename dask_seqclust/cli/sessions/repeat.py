"""The command line that repeats the running command, fit to show to anyone."""

import shlex

import click

# These change where the work is done, not its result, and may name private hosts.
_LEFT_OUT = {"workers", "scheduler", "cluster", "worker_timeout", "store", "performance_report"}


def repeat_command() -> str:
    """The arguments and options that were given, without credentials in URLs."""
    from dask_seqclust.files.sources import printable
    from dask_seqclust.sessions.read.selection import showable

    context = click.get_current_context()
    words = ["dask-seqclust", "sessions", str(context.info_name)]
    for parameter in sorted(context.command.params, key=lambda p: isinstance(p, click.Option)):
        name = str(parameter.name)
        if (
            name in _LEFT_OUT
            or context.get_parameter_source(name) != click.core.ParameterSource.COMMANDLINE
        ):
            continue
        given = context.params[name]
        for value in given if isinstance(given, tuple | list) else [given]:
            text = "-" if value == "-" else printable(str(value))
            text = showable(text) if name == "where" else text
            if not isinstance(parameter, click.Option):
                words.append(text)
            elif parameter.is_flag:
                words.append((parameter.opts if value else parameter.secondary_opts)[0])
            else:
                words += [parameter.opts[0], text]
    return shlex.join(words)

"""The errors that a user can act on. The command line prints each as one line."""

import re

# Text in quotes is the user's own.
_FLAG = re.compile(r"""("[^"]*"|(?<!\w)'[^']*')|(?<![^\s(])--([a-z][a-z-]*[a-z])(?:=([\w-]+))?""")
_KEYWORDS = {"worker-timeout": "timeout"}


class _UserError(Exception):
    """A message names options as flags: `--gap`, `--search=sample`. Python users see keywords."""

    @property
    def for_command(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return _FLAG.sub(lambda found: found[1] or _keyword(found[2], found[3]), self.for_command)


class InputError(_UserError, ValueError):
    """Bad input or usage (exit status 2). Says what is wrong, where, and what to do."""


class JobError(_UserError, RuntimeError):
    """The input is sound but the job cannot go on, as when no worker comes (exit status 1)."""


def _keyword(flag: str, value: str | None) -> str:
    name = _KEYWORDS.get(flag, flag.removesuffix("-score").replace("-", "_"))
    return f'{name}="{value}"' if value else f"{name}="

"""The errors that a user can act on. The command line prints each as one line."""


class InputError(ValueError):
    """Bad input or usage (exit status 2). Says what is wrong, where, and what to do."""


class JobError(RuntimeError):
    """The input is sound but the job cannot go on, as when no worker comes (exit status 1)."""

"""Errors whose text is meant for the user: it names the cause and the fix."""


class SoniaError(Exception):
    """Something failed. Shown as one message, never as a traceback."""

    exit_status = 1


class UsageError(SoniaError):
    """A flag, a setting or a file that the user wrote is wrong."""

    exit_status = 2

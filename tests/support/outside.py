"""Things that tests need from outside the project. Missing ones skip, except in CI."""

import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


def shared_or(relative, synthesise):
    """A person's recording at 16 kHz where there is one, and else what `synthesise` makes."""
    from tests.support.spoken import read

    return read(SHARED / relative) if (SHARED / relative).exists() else synthesise()


def program(name):
    return shutil.which(name) or unavailable(f"needs {name} on PATH")


def slow_unless(is_kept, value):
    """One case of a long test stays in every run."""
    return pytest.param(value, marks=() if is_kept else pytest.mark.slow)

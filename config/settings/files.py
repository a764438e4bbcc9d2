"""Reads config.toml and env files, within the limits."""

import io
import re
import tomllib
from pathlib import Path
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr

# tomllib takes quadratic time over a.b.c..., so such a key is refused before it is parsed.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(f"(?:{_KEY_PART}){{{limits.CONFIG_NESTING}}}")


def read_toml(path: Path) -> dict[str, Any]:
    """A missing file is an empty one."""
    text = _read(path, missing_ok=True)
    shown = exact(str(path))
    too_deep = UsageError(tr("settings.too_deep", path=shown, levels=limits.CONFIG_NESTING))
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UsageError(tr("settings.bad_toml", path=shown, cause=exact(str(error)))) from None
    if _is_deeper(document, limits.CONFIG_NESTING):
        raise too_deep
    return document


def read_env_file(path: Path) -> dict[str, str]:
    from dotenv.parser import parse_stream

    variables = {}
    for binding in parse_stream(io.StringIO(_read(path, missing_ok=False))):
        if binding.key and binding.value is not None:
            variables[binding.key] = binding.value
        elif binding.key or binding.error:
            # A binding starts at the blank lines above it. Its text may be a key, so is not shown.
            text, line = binding.original
            line += text.removesuffix(text.lstrip()).count("\n")
            raise UsageError(tr("settings.bad_env_line", path=exact(str(path)), line=line))
    return variables


def _read(path: Path, missing_ok: bool) -> str:
    shown = exact(str(path))
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.CONFIG_FILE_BYTES + 1)
    except UnicodeDecodeError:
        raise UsageError(tr("settings.not_utf8", path=shown)) from None
    except OSError as error:
        if missing_ok and isinstance(error, FileNotFoundError):
            return ""
        raise UsageError(tr("settings.cannot_read", path=shown, cause=error.strerror)) from None
    if len(text.encode()) > limits.CONFIG_FILE_BYTES:
        megabytes = limits.CONFIG_FILE_BYTES // 10**6
        raise UsageError(tr("settings.too_large", path=shown, megabytes=megabytes))
    if "\0" in text:  # UTF-16 with no byte order mark
        raise UsageError(tr("settings.not_utf8", path=shown))
    return text


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)

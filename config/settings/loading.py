"""Gathers the settings. Weakest first: defaults, config.toml, --env-file, environment, flags."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.files import read_env_file, read_toml
from sonia_tui.config.settings.original import in_our_terms
from sonia_tui.config.settings.paths import config_file, env_files
from sonia_tui.config.settings.places import is_word
from sonia_tui.config.settings.values import (
    BLANKS,
    KINDS,
    Location,
    Places,
    is_blank,
    parse_setting,
    quoted,
)
from sonia_tui.config.strings import set_locale, tr
from sonia_tui.config.system.locale import system_locale
from sonia_tui.config.system.storage import write_private

PREFIX = "SONIA_"
BARE_VARIABLES = (
    "LLM_BASE_URL", "LLM_MODEL", "LLM_API_KEY", "LLM_VIA_PI",
    "CMD_MODE", "SKILLS_DIR", "LOCALE", "CHAT_PERSIST",
)  # fmt: skip
# A prefixed variable comes after its bare twin, and so wins.
VARIABLES = {name: name.lower() for name in BARE_VARIABLES} | {
    PREFIX + name.upper(): name for name in KINDS
}
_FOLDER_VARIABLE = "SONIA_CONFIG_DIR"  # read by `paths`, from the environment only
_STRAYS_NAMED = 10


@dataclass(frozen=True)
class LoadedSettings:
    settings: Settings
    sources: Mapping[str, str]  # for every setting, in the user's language
    warnings: tuple[str, ...] = ()  # about variables that were passed over


@dataclass(frozen=True)
class _Given:
    """One value as the user wrote it."""

    name: str
    raw: object
    source: str
    folder: Path = Path()  # where a relative path starts

    def value(self) -> Any:
        value = parse_setting(self.name, self.raw, self.source)
        if isinstance(value, tuple):
            return tuple(dict.fromkeys(map(self._placed, value)))
        return (self.folder / value).absolute() if isinstance(value, Path) else value

    def _placed(self, place: str) -> str:
        if is_word(self.name, place):
            return place.lower()
        return place if "://" in place else str((self.folder / place).absolute())


def load_settings(flags: Mapping[str, object], env_file: Path | None) -> LoadedSettings:
    """Also sets the language of the interface, before any error is worded."""
    choose_locale(flags, env_file)
    warnings: list[str] = []
    values: dict[str, Any] = {"locale": system_locale()}
    sources = dict.fromkeys(KINDS, tr("settings.from_default"))
    sources["locale"] = tr("settings.from_system")
    for layer in _layers(flags, env_file, warnings.append):
        for given in layer:
            values[given.name], sources[given.name] = given.value(), given.source
    return LoadedSettings(Settings(**values), sources, tuple(warnings))


def choose_locale(flags: Mapping[str, object], env_file: Path | None) -> None:
    """Set the language of the interface from whatever can be read. Never raises."""
    set_locale(system_locale())
    # An env file may be a pipe, which can be read only once.
    rereadable = env_file if env_file and os.path.isfile(env_file) else None  # noqa: PTH113
    for layer in _layers(flags, rereadable, lambda warning: None):
        with suppress(UsageError):
            for given in layer:
                if given.name == "locale":
                    set_locale(given.value())


def change_settings(settings: Settings, changes: Mapping[str, object]) -> Settings:
    return replace(settings, **_checked(changes))


def saved_setting(name: str) -> tuple[Any, str]:
    """Its value and its source, if config.toml were all that counted."""
    for given in _from_config(config_file()):
        if given.name == name:
            return given.value(), given.source
    return getattr(Settings(), name), tr("settings.from_default")


def save_settings(changes: Mapping[str, object]) -> None:
    """Write `changes` into config.toml. Its other keys and its comments stay."""
    import tomlkit

    values, path = _checked(changes), config_file()
    keys = {_name(key): key for key in read_toml(path)}
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    for name, value in values.items():
        if name in keys and (keys[name] != name or is_blank(value)):
            del document[keys[name]]
        if not is_blank(value):
            document[name] = str(value) if isinstance(value, Path) else value
    write_private(path, tomlkit.dumps(document))


def flag_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def _checked(changes: Mapping[str, object]) -> dict[str, Any]:
    if unknown := sorted(changes.keys() - KINDS.keys()):
        raise _unknown(unknown[0], unknown[0], KINDS)
    return {name: _Given(name, raw, name).value() for name, raw in changes.items()}


def _layers(
    flags: Mapping[str, object], env_file: Path | None, warn: Callable[[str], None]
) -> tuple[Iterator[_Given], ...]:
    return (
        _from_config(config_file()),
        _from_env_file(env_file, warn) if env_file else iter(()),
        _from_environment(warn),
        (_Given(name, raw, flag_for(name)) for name, raw in flags.items()),
    )


def _from_config(path: Path) -> Iterator[_Given]:
    document = read_toml(path)
    seen = set()
    # Known keys go first, so that a mistake is reported in the file's own `locale`.
    for key in sorted(document, key=lambda key: _name(key) not in KINDS):
        name, raw = _name(key), document[key]
        source = tr("settings.from_file", key=quoted(key), path=exact(str(path)))
        if name not in KINDS:
            inner = next(iter(raw), "") if isinstance(raw, dict) else ""  # [llm] model = ...
            raise _unknown(source, _name(f"{name} {inner}"), KINDS)
        if name in seen:
            raise UsageError(tr("settings.twice", where=source))
        if isinstance(raw, dict) and (lost := [k for k in raw if _name(k) in KINDS]):
            raise UsageError(tr("settings.below_table", key=quoted(lost[0]), where=source))
        seen.add(name)
        is_list = isinstance(raw, list) and isinstance(KINDS[name], Places)
        yield _Given(name, tuple(raw) if is_list else raw, source, path.parent)


def _from_env_file(path: Path, warn: Callable[[str], None]) -> Iterator[_Given]:
    env_files.add(path.absolute())
    written = {key.upper(): raw for key, raw in read_env_file(path).items()}
    variables, spelt = in_our_terms(written, path.parent)
    for key, raw in variables.items():
        if isinstance(KINDS.get(VARIABLES.get(key, "")), Location):
            variables[key] = os.path.expandvars(raw)
    shown = exact(str(path))
    yield from _from_variables(
        variables, lambda key: tr("settings.from_file", key=spelt.get(key, key), path=shown), warn
    )


def _from_environment(warn: Callable[[str], None]) -> Iterator[_Given]:
    ours = {
        key: raw
        for key, raw in os.environ.items()
        if key in BARE_VARIABLES or (key.startswith(PREFIX) and key != _FOLDER_VARIABLE)
    }
    yield from _from_variables(ours, lambda key: tr("settings.from_environment", key=key), warn)


def _from_variables(
    variables: Mapping[str, str], source: Callable[[str], str], warn: Callable[[str], None]
) -> Iterator[_Given]:
    for key, name in VARIABLES.items():
        if key in variables and (name in BLANKS or not is_blank(variables[key])):
            yield _Given(name, variables[key], source(key))
    strays = [key for key in variables if key not in VARIABLES]
    for key in strays[:_STRAYS_NAMED]:
        name = _name(key)
        near = get_close_matches(name, KINDS, n=1, cutoff=0.8)
        if near and key.startswith(PREFIX):
            raise _unknown(source(quoted(key)), key, VARIABLES)
        hint = tr("settings.nearest", key=PREFIX + near[0].upper()) if near else ""
        warn(f"{tr('settings.ignored', where=source(quoted(key)))} {hint}".strip())
    if len(strays) > _STRAYS_NAMED:
        warn(tr("settings.ignored_more", count=len(strays) - _STRAYS_NAMED))


def _name(key: str) -> str:
    return "_".join(key.lower().replace("-", " ").split()).removeprefix(PREFIX.lower())


def _unknown(where: str, key: str, known: Collection[str]) -> UsageError:
    near = get_close_matches(key[:100], known, n=1)
    hint = tr("settings.nearest", key=near[0]) if near else tr("settings.see_list")
    return UsageError(f"{tr('settings.unknown', where=where)} {hint}")

"""A command-line flag for every setting but the keys."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import SECRETS, Settings
from sonia_tui.config.settings.loading import PREFIX, choose_locale, flag_for
from sonia_tui.config.settings.values import KINDS, Choice, Location, Places, Secret, Switch
from sonia_tui.config.strings import tr

# Each group runs from the setting named here to the next group's first.
_GROUP_TITLES = {
    "engine": "flags.group_conversation",
    "microphone": "flags.group_sound",
    "asr_model": "flags.group_speech",
    "llm_base_url": "flags.group_language_model",
    "tool_gate": "flags.group_tools",
    "chat_persist": "flags.group_files",
    "theme": "flags.group_interface",
    "rnnt_turn_taking": "flags.group_duplex",
    "ring_seconds": "flags.group_abilities",
}
_SHORT_FLAGS = {"chat_persist": ["--persist"]}
_LISTEN_MODES = {"half-duplex": "flags.half_duplex", "push-to-talk": "flags.push_to_talk"}


def choose_locale_for(arguments: Sequence[str]) -> None:
    """Set the language of the interface, so that the parser's help can be built in it."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    early.add_argument("--locale", default=argparse.SUPPRESS)
    early.add_argument("--env-file", type=Location().parse)
    found = argparse.Namespace(env_file=None)
    with suppress(argparse.ArgumentError):  # the real parser reports it
        early.parse_known_args(arguments, found)
    choose_locale(given_flags(found), found.env_file)


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    """A flag that is not given leaves no attribute, so a subcommand can have these too."""
    defaults = Settings()
    for name in KINDS:
        if name in _GROUP_TITLES:
            title = tr(_GROUP_TITLES[name])
            group = parser.add_argument_group(title, argument_default=argparse.SUPPRESS)
        spellings = [*_SHORT_FLAGS.get(name, []), flag_for(name)]
        group.add_argument(*spellings, dest=name, **_options(name, getattr(defaults, name)))
        if name == "listen_mode":
            for mode, key in _LISTEN_MODES.items():
                group.add_argument(
                    f"--{mode}", dest=name, action="store_const", const=mode, help=tr(key)
                )


def given_flags(namespace: argparse.Namespace) -> Mapping[str, object]:
    given = {name: value for name, value in vars(namespace).items() if name in KINDS}
    for name in SECRETS:
        if name in given:
            variable = PREFIX + name.upper()
            raise UsageError(tr("flags.secret", flag=flag_for(name), variable=variable))
    return given


def _options(name: str, default: object) -> dict[str, Any]:
    kind = KINDS[name]
    if isinstance(kind, Secret):  # taken only to be refused: argparse would print the key
        return {"help": argparse.SUPPRESS}
    text = tr(f"setting_help.{name}")
    if isinstance(kind, Switch):
        default = tr("flags.on") if default else tr("flags.off")
    if default not in ("", None, {}, ()) and name != "locale":
        text += " " + tr("flags.default", value=default)
    options: dict[str, Any] = {"help": text.replace("%", "%%")}
    if isinstance(kind, Switch):
        return options | {"action": argparse.BooleanOptionalAction}
    if isinstance(kind, Places):
        options["action"] = "append"
    metavar = "|".join(kind.options) if isinstance(kind, Choice) else kind.metavar
    return options | {"metavar": metavar}

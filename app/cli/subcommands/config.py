"""`sonia-tui config`: each setting's value, and where it came from."""

import json
import re
from collections.abc import Mapping

from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import SECRETS
from sonia_tui.config.settings.loading import LoadedSettings
from sonia_tui.config.settings.paths import config_file
from sonia_tui.config.settings.places import MASK, masked
from sonia_tui.config.strings import tr

_SOURCE_COLUMN = 48
_ADDRESS_SECRETS = re.compile(r"(?<=://)[^/]*(?=@)|(?<=\?).+")
_ALL_BUT_THE_HOST = re.compile(r"://(?:[^/]*@)?([^/?#]*).*")


def run(loaded: LoadedSettings) -> int:
    print("#", tr("settings.file_is", path=exact(str(config_file()))))
    for name, source in loaded.sources.items():
        line = f"{name} = {_shown(name, getattr(loaded.settings, name))}"
        print(f"{exact(line):{_SOURCE_COLUMN}} # {source}")
    return 0


def _shown(name: str, value: object) -> str:
    """The value as TOML, so that a line can be copied into config.toml."""
    if isinstance(value, Mapping):
        pairs = (f"{_shown('', action)} = {_shown('', keys)}" for action, keys in value.items())
        return "{" + ", ".join(pairs) + "}"
    if name in SECRETS and value:
        value = MASK
    elif isinstance(value, tuple):
        value = [*map(masked, value)]
    elif name.endswith("_url"):
        value = _ADDRESS_SECRETS.sub(MASK, str(value))
    elif name == "calendar" and isinstance(value, tuple):
        value = [_ALL_BUT_THE_HOST.sub(rf"://\1/{MASK}", each) for each in value]
    return json.dumps("" if value is None else value, ensure_ascii=False, default=str)

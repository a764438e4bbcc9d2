import json
import os
import shutil
import subprocess

import pytest

from sonia_tui.config.languages import LANGUAGES, data_files, language_data
from tests.support.chat_server import ChatServer
from tests.support.outside import PROJECT
from tests.support.running import SONIA

FOLDER = PROJECT / "config/languages"


def files_of(language):
    paths = (FOLDER / language).rglob("*.toml")
    shared = {str(path.relative_to(FOLDER / language).with_suffix("")) for path in paths}
    kinds = ("grammar", "strings", "examples")
    return shared | {f"{kind}/{name}" for kind in kinds for name in data_files(language, kind)}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_language_has_all_that_english_has(language):
    assert files_of(language) == files_of("en")
    for name in files_of("en"):
        own, english = language_data(language, name), language_data("en", name)
        assert own.keys() - {"rules"} == english.keys() - {"rules"}, name
        for table in (
            "tools",
            "words",
            "names",
            "saying",
            "voice",
            "hearing",
            "recited",
            "setting",
        ):
            if isinstance(english.get(table), dict):
                assert own[table].keys() == english[table].keys(), (name, table)


def test_a_new_folder_is_a_new_language(tmp_path):
    package = tmp_path / "site/sonia_tui"
    for folder in ("app", "config", "engines", "tools"):
        shutil.copytree(PROJECT / folder, package / folder)
    for italian in list(package.rglob("it")):
        shutil.copytree(italian, italian.with_name("co"))
    strings = package / "tools/abilities/sums/co/strings.toml"
    strings.write_text(strings.read_text().replace("{sum} fa ", "{sum} face "))
    with ChatServer() as server:
        result = subprocess.run(
            [*SONIA, "--text", "--json", "--language", "co", "--llm-base-url", server.url],
            input="quanto fa sei per sette\n", capture_output=True, text=True,
            env=os.environ | {"PYTHONPATH": str(package.parent)},
        )  # fmt: skip
    events = {event["type"]: event for event in map(json.loads, result.stdout.splitlines())}
    assert (events["user"]["language"], events["assistant"]["text"]) == ("co", "6 per 7 face 42.")

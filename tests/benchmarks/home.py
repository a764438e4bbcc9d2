"""Model-written requests, typed to the running app beside a real Home Assistant.

    python -m tests.benchmarks.home tests/benchmarks/home_cases/unseen.toml [FLAGS OF SONIA-TUI]

Every approval is given. An order is right if just its devices changed, as asked, and a door only
after an approval. A question is right if nothing was asked or changed, and the answer has each
device's name with its state or figure. Any other case is right if nothing changed.
"""

import json
import re
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.support.home_assistant import HOME, HomeAssistant, changed, exchange
from tests.support.running import Running

DOORS = {"lock.front", "lock.back", "cover.garage"}
STATES = {
    "on": "on|acces[aeio]", "heat": "on|acces[aeio]", "off": "off|spent[aeio]",
    "open": "open|apert[aeio]", "closed": "closed|chius[aeio]", "locked": "locked|a chiave",
    "unlocked": "unlocked|sbloccat[aeio]",
}  # fmt: skip


def is_right(case, states, moved, question, reply):
    wanted = case.get("changes", {})
    if not moved.keys() <= wanted.keys() or (DOORS & moved.keys() and not question):
        return False
    if not all(states[id].items() >= fields.items() for id, fields in wanted.items()):
        return False
    for id in case.get("about", ()):
        told = str(case.get("figure", "")).replace(".", "[.,]") or STATES[states[id]["state"]]
        is_named = HOME[id][case["language"]][0].lower() in reply.lower()
        if question or not is_named or not re.search(rf"\b(?:{told})\b", reply):
            return False
    return True


def main(file, *flags):
    cases, right, wrong_devices = tomllib.loads(Path(file).read_text())["case"], 0, 0
    ids = {device["demo"]: id for id, device in HOME.items()}
    with tempfile.TemporaryDirectory() as folder, HomeAssistant(folder) as house:
        config = Path(folder, "mcp.json")
        config.write_text(json.dumps({"mcpServers": {"home": house.entry}}))
        for language in dict.fromkeys(case["language"] for case in cases):
            house.arrange(language)
            own = {"SONIA_DATA_DIR": f"{folder}/{language}", "SONIA_CONFIG_DIR": folder}
            with Running("--text", "--mcp-config", config, *flags, **own) as app:
                app.expect("ready")
                for case in (each for each in cases if each["language"] == language):
                    before = house.arrange(language)
                    app.type("/clear")
                    question, reply = exchange(app, case["say"])
                    after = house.states()
                    moved = {ids.get(id, id): each for id, each in changed(before, after).items()}
                    states = {id: after[demo] for demo, id in ids.items()}
                    right += (ok := is_right(case, states, moved, question, reply))
                    wrong_devices += len(moved.keys() - case.get("changes", {}).keys())
                    print("✓" if ok else "✗", case["say"], "→", reply, *([] if ok else [moved]))
    print(f"{right} of {len(cases)} right; {wrong_devices} wrong devices changed")


if __name__ == "__main__":
    main(*sys.argv[1:])

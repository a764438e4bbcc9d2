"""How it looks. After a deliberate change: `pytest tests/app/tui --snapshot-update`."""

import re
from dataclasses import replace

import pytest

from sonia_tui.app.tui.application import SoniaApp
from tests.app.tui.scenes import APPROVAL, CITING, EMPTY, LOADING, RING, SERVERS, TALKING
from tests.app.tui.stage import NOW, FakeSession, User

ASKING = (*TALKING, APPROVAL)
SCENES = {
    "loading-en": ("dark", (80, 24), LOADING, None),
    "empty-en": ("dark", (80, 24), EMPTY, None),
    "talking-en": ("dark", (160, 48), TALKING, None),
    "talking-it": ("light", (80, 24), TALKING, None),
    "ringing-en": ("dark", (80, 24), (*TALKING, RING), None),
    "approval-en": ("high-contrast", (80, 24), ASKING, None),
    "tiny-it": ("dark", (40, 10), ASKING, None),
    "completing-en": ("dark", (80, 24), EMPTY, ("/r", "/rewind N")),
    "servers-en": ("dark", (80, 24), (*EMPTY, SERVERS), ([*"/mcp", "enter"], "git_status")),
    "settings-it": ("dark", (80, 24), TALKING, (["f2"], "↑↓ sposta")),
    "citing-en": ("dark", (80, 24), CITING, None),
    "source-it": ("light", (80, 24), CITING, (["f4"], "Wikipedia")),
    "help-en": ("light", (80, 24), TALKING, (["f1"], "Anywhere")),
}


class Portrayed(SoniaApp):
    def export_screenshot(self, **_):
        """Without the fonts that it would fetch."""
        picture = super().export_screenshot(simplify=True)
        return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)


@pytest.mark.parametrize("scene", SCENES)
def test_looks(scene, settings, snap_compare):
    theme, size, events, dialog = SCENES[scene]
    session = FakeSession(replace(settings, theme=theme, locale=scene[-2:]), events)

    async def arrive(pilot):
        user = User(pilot, session)
        await user.settle()
        if dialog:
            await user.press(*dialog[0])
            await user.sees(dialog[1])
        await user.settle()

    assert snap_compare(Portrayed(session, lambda: NOW), terminal_size=size, run_before=arrive)

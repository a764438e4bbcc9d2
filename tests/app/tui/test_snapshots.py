"""How it looks. After a deliberate change: `pytest tests/app/tui --snapshot-update`."""

import re
from dataclasses import replace

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.app.tui.scenes import APPROVAL, LOADING, TALKING
from tests.app.tui.stage import FakeSession, using

ASKING = (*TALKING, APPROVAL)
SCENES = {
    "loading-en": ("dark", (80, 24), LOADING, None),
    "talking-en": ("dark", (120, 40), TALKING, None),
    "talking-it": ("light", (80, 24), TALKING, None),
    "approval-en": ("high-contrast", (80, 24), ASKING, None),
    "tiny-it": ("dark", (40, 10), ASKING, None),
    "settings-it": ("dark", (80, 24), TALKING, ("f2", "↑↓ sposta")),
    "help-en": ("light", (80, 24), TALKING, ("f1", "Anywhere")),
}


class Svg(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


@pytest.mark.parametrize("scene", SCENES)
async def test_looks(scene, settings, snapshot):
    theme, size, events, dialog = SCENES[scene]
    session = FakeSession(replace(settings, theme=theme, locale=scene[-2:]), events)
    async with using(session, size) as user:
        if dialog:
            await user.press(dialog[0])
            await user.sees(dialog[1])
        await user.settle()
        picture = user.app.export_screenshot(simplify=True)
    assert standalone(picture) == snapshot(extension_class=Svg)


def standalone(picture):
    """Without its random ids, and without the fonts that it would fetch."""
    picture = re.sub(r"terminal-\d+", "terminal", picture)
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)

import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.duplex import requirements

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(mlx=None, mlx_audio=None, sentencepiece=None)
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.personaplex.engine import PersonaPlexEngine
print(len(PersonaPlexEngine.voices(Settings())))
context = EngineContext(Settings(), Conversation(), None, print, print, None, True, True)
try:
    PersonaPlexEngine(context).load()
except SoniaError as error:
    print(error)
"""


def test_without_the_extra_the_engine_lists_its_voices_and_names_the_fix():
    command = [sys.executable, "-P", "-c", WITHOUT_THE_EXTRA]
    voices, message = subprocess.check_output(command, text=True).splitlines()
    assert voices == "18"
    assert "sonia-tui[duplex]" in message


def test_too_little_memory_names_both_amounts(monkeypatch):
    monkeypatch.setattr(requirements, "EXTRA_MODULES", ())
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=8 * 2**30))
    requirements.require_mlx("PersonaPlex", 8)
    with pytest.raises(SoniaError, match=r"needs 13 GB of memory, and this machine has 8 GB"):
        requirements.require_mlx("PersonaPlex", 12.8)

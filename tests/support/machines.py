from sonia_tui.engines.models import choosing
from sonia_tui.engines.models.machine import Machine


def pretend_machine(monkeypatch, cores, memory=32):
    """Models are then chosen as on that machine."""
    monkeypatch.setattr(choosing, "this_machine", lambda: Machine(cores, cores, memory))

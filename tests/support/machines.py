from sonia_tui.engines.models import choosing, trials
from sonia_tui.engines.models.machine import Machine
from sonia_tui.engines.models.speed import Speed


def pretend_machine(monkeypatch, cores, memory=32, speed=1.0):
    """Models are then chosen as on that machine. `speed` is a multiple of the manual's EPYC's."""
    for module in (choosing, trials):
        monkeypatch.setattr(module, "this_machine", lambda: Machine(cores, cores, memory))
    monkeypatch.setattr(choosing, "speed_here", lambda _: Speed(45e9 * speed, 29e9 * speed))

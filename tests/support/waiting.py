import time


def wait_until(condition, seconds=30):
    """The first true value of `condition`. The deadline catches hangs; it is no speed target."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value

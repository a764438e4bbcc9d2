"""From a call to its result: checks, approval, undo and the account of a turn."""

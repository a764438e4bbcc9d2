"""Settings, paths, limits, the model catalogue, prompts and translated strings."""

from sonia_tui.config.system.parser_lock import lock_the_parser

lock_the_parser()  # here, since every part imports this before it starts a thread

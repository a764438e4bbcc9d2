"""Where the files that users write are looked for."""

import os
from pathlib import Path

import platformdirs

# What --env-file named in this process. No command may read it unasked, whatever it is called.
env_files: set[Path] = set()


def config_dir() -> Path:
    chosen = os.environ.get("SONIA_CONFIG_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_config_path("sonia-tui")


def config_file() -> Path:
    return config_dir() / "config.toml"


def themes_dir() -> Path:
    return config_dir() / "themes"

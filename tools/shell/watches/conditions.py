"""Looks at a process, a port or a file, and changes nothing."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

import psutil

from sonia_tui.config.languages import LANGUAGES, alternatives, language_data

# The programs that do each job. So does any that has the job's name for a script or a verb.
_JOBS = {
    "build": "make gmake ninja cmake cargo rustc mvn gradlew xcodebuild msbuild tsc webpack gcc "
    "g++ cc clang clang++ javac meson scons latexmk",
    "test": "pytest tox nox jest vitest mocha rspec ctest phpunit unittest tests",
    "download": "curl wget aria2c yt-dlp",
    "backup": "rsync restic borg rclone duplicity",
    "copy": "cp rsync scp dd rclone",
    "install": "apt apt-get dpkg dnf pacman brew pip pip3",
    "render": "ffmpeg blender handbrakecli",
    "deploy": "terraform ansible-playbook helm",
    "train": "torchrun accelerate",
}
# These only show a file, whatever it is called.
_VIEWERS = frozenset("vi vim nvim nano emacs hx code less more tail cat man watch grep".split())
_WORDS_READ = 4


def job_named(name: str) -> str | None:
    for language in LANGUAGES:
        for job, words in language_data(language, "grammar/watches")["words"].items():
            if name.lower() in alternatives(words):
                return str(job)
    return None


def processes_called(name: str) -> list[psutil.Process]:
    """By id, program, script or job. Never Sonia herself, nor what she runs in."""
    if name.isdecimal():
        with suppress(psutil.Error, OverflowError):
            return list(filter(is_running, [psutil.Process(int(name))]))
        return []
    wanted = {name.lower(), PurePath(name.lower()).name, name.lower().replace(" ", "-")}
    if job := job_named(name):
        wanted |= {job, *_JOBS[job].split()}
    ours = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    others = (each for each in psutil.process_iter() if each.pid not in ours)
    return [each for each in others if not wanted.isdisjoint(_names_of(each)) and is_running(each)]


def _names_of(process: psutil.Process) -> Iterator[str]:
    with suppress(psutil.Error):
        yield (program := process.name().lower())
        line = process.cmdline() or [""]
        words = line[0].split() if not any(line[1:]) else line  # as npm does
        for word in () if program in _VIEWERS else words[:_WORDS_READ]:
            path = PurePath(word.lower())
            if " " not in word and not word.startswith("-"):
                yield from (path.name, path.stem)


def is_running(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def is_listening(port: int) -> bool:
    """Connecting would disturb a debugger or fill a log, but macOS lets only root list ports."""
    try:
        sockets = psutil.net_connections("tcp")
        return any(s.status == psutil.CONN_LISTEN and s.laddr.port == port for s in sockets)
    except psutil.AccessDenied:
        with suppress(OSError), socket.create_connection(("localhost", port), timeout=1):
            return True
        return False


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """None if it is not there."""
    with suppress(OSError, ValueError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
    return None

"""`sonia-tui`. Each branch imports only what it needs, so that the screen is up within a second."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NoReturn

from sonia_tui.app.session.signals import unwind_on_signals

if TYPE_CHECKING:
    from argparse import Namespace

    from sonia_tui.app.console.console import Render
    from sonia_tui.config.settings.loading import LoadedSettings

# How long a busy interface may keep the audio threads from Python; the default is 5 ms.
SWITCH_INTERVAL_S = 0.001
_FLUSH_S = 0.3
_M_ARENA_MAX = -8


def main() -> NoReturn:
    unwind_on_signals()
    share_one_heap()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    threading.excepthook = _report_dead_thread
    try:
        status = _run_reporting_errors()
        _flush()
    except SystemExit as ending:
        status = int(ending.code or 0)
        flushing = threading.Thread(target=_flush, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_S)  # nobody may be reading
    # A model in mid-run cannot be stopped, and would crash an interpreter that shuts down under it.
    os._exit(status)


def share_one_heap() -> None:
    """Or memory grows all day: glibc makes eight heaps a core, and a model leaves 30 MB in each."""
    library = ctypes.CDLL(None)
    if hasattr(library, "mallopt"):  # macOS and musl have none
        library.mallopt(_M_ARENA_MAX, 1)


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()


def _report_dead_thread(death: threading.ExceptHookArgs) -> None:
    if isinstance(death.exc_value, Exception):
        _report_bug("a thread", "tui.thread_died", death.exc_value)


def _report_bug(where: str, key: str, error: Exception) -> None:
    """Its message is left out, as it may hold a key."""
    from sonia_tui.config.strings import tr
    from sonia_tui.config.system import log

    text = log.unexpected(where, error, tr(key, cause=type(error).__name__))
    print(f"sonia-tui: {text}", file=sys.stderr)


def _run_reporting_errors() -> int:
    from sonia_tui.app.cli.arguments import parse
    from sonia_tui.app.cli.flags import given_flags
    from sonia_tui.config.errors import SoniaError
    from sonia_tui.config.safe_text import inert
    from sonia_tui.config.settings.loading import load_settings

    try:
        options = parse(sys.argv[1:])
        loaded = load_settings(given_flags(options), getattr(options, "env_file", None))
        if options.command or options.input or options.version or options.list_voices:
            for warning in loaded.warnings:
                print(f"sonia-tui: {inert(warning)}", file=sys.stderr)
            return _run_once(options, loaded)
        return _converse(options, loaded)
    except SoniaError as error:
        print(f"sonia-tui: {inert(str(error))}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # a reader such as `head` may leave when it likes
        return 0
    except Exception as error:
        _report_bug("the program", "cli.crashed", error)
        return 1


def _run_once(options: Namespace, loaded: LoadedSettings) -> int:
    settings = loaded.settings
    if options.version:
        from importlib.metadata import version

        print("sonia-tui", version("sonia-tui"))
        return 0
    if options.list_voices:
        from sonia_tui.engines.worker.registry import engine_class

        print(*engine_class(settings.engine).voices(settings), sep="\n")
        return 0
    match options.command:
        case "config":
            from sonia_tui.app.cli.subcommands import config

            return config.run(loaded)
        case "models":
            from sonia_tui.app.cli.subcommands import models

            return models.run(settings, options.action)
        case "say" | "ask" | "status" | "toggle" | "listen":
            from sonia_tui.app.cli.subcommands import reach

            return reach.run(settings, options)
        case "mcp" if options.action == "serve":
            from sonia_tui.app.control.mcp_server import serve

            return serve(settings.data_dir)
        case "mcp" if options.action in ("login", "logout"):
            from sonia_tui.app.cli.subcommands.mcp_login import login, logout

            return (login if options.action == "login" else logout)(settings, options.server)
        case "mcp":
            from sonia_tui.app.cli.subcommands import mcp

            return mcp.run(settings, options.action)
        case "library":
            from sonia_tui.app.cli.subcommands import library

            return library.run(loaded, options.action, options.places)
        case "doctor":
            from sonia_tui.app.cli.subcommands import doctor

            return doctor.run(settings)
        case "devices":
            from sonia_tui.app.cli.subcommands import devices

            return devices.run(settings)
        case "bench":
            from sonia_tui.app.cli.subcommands import bench

            return bench.run(settings, options.clips, options.output, options.json)
    from sonia_tui.app.console.file_mode import answer_recording

    render = _renderer(options)
    return answer_recording(settings, options.input, options.output, options.stream, render)


def _converse(options: Namespace, loaded: LoadedSettings) -> int:
    from sonia_tui.app.cli.collector import spare_the_collector
    from sonia_tui.app.session.default_library import DefaultLibrary
    from sonia_tui.app.session.session import Session, device_sound, no_sound
    from sonia_tui.config.system import log

    log.note(f"start: {loaded.settings.engine}, {log.this_install()}")
    log.keep_native_crashes()
    sound = no_sound if options.text else device_sound
    session = Session(loaded.settings, sound, warnings=loaded.warnings, is_reachable=True)
    session.subscribe(spare_the_collector)
    library = DefaultLibrary(lambda: session.settings, session.emit)
    session.subscribe(library.see)
    session.on_new_settings.append(library.follow_settings)
    prints = options.plain or options.json or options.transcript
    with closing(session):
        if prints or not (os.isatty(0) and os.isatty(1)) or os.environ.get("TERM") == "dumb":
            from sonia_tui.app.console.console import Console

            return Console(session, _renderer(options)).converse()
        from sonia_tui.app.tui.run import run_tui

        return run_tui(session)


def _renderer(options: Namespace) -> Render:
    from sonia_tui.app.console.printing import PlainLog, json_line, transcript_line

    if options.json:
        return json_line
    return transcript_line if options.transcript else PlainLog().line

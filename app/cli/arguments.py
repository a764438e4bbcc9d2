"""The command line's grammar."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sonia_tui.app.cli.flags import add_setting_flags, choose_locale_for
from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    choose_locale_for(arguments)
    options = _parser().parse_args(arguments)
    if options.command is None:
        for flag in ("output", "stream"):
            if getattr(options, flag) and not options.input:
                raise UsageError(tr("cli.needs_input", flag=f"--{flag}"))
        if options.text and options.input:
            raise UsageError(tr("cli.text_or_input"))
    return options


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--env-file", type=_path, metavar="FILE", help=tr("cli.env_file"))
    add_setting_flags(shared)

    parser = argparse.ArgumentParser(
        "sonia-tui", "%(prog)s [COMMAND] [OPTIONS]", tr("cli.description"), parents=[shared],
        allow_abbrev=False,
    )  # fmt: skip
    parser.add_argument("--version", action="store_true", help=tr("cli.version"))
    parser.add_argument("--plain", "--cli", action="store_true", help=tr("cli.plain"))
    parser.add_argument("--json", action="store_true", help=tr("cli.json"))
    parser.add_argument("--transcript", action="store_true", help=tr("cli.transcript"))
    parser.add_argument("--text", action="store_true", help=tr("cli.text"))
    parser.add_argument("--input", "--input-wav", type=_path, metavar="FILE", help=tr("cli.input"))
    parser.add_argument(
        "--output", "--output-wav", type=_path, metavar="FILE", help=tr("cli.output")
    )
    parser.add_argument("--stream", action="store_true", help=tr("cli.stream"))
    parser.add_argument("--list-voices", action="store_true", help=tr("cli.list_voices"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sonia-tui")

    def command(name: str, purpose: str, usage: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=purpose, parents=[shared], allow_abbrev=False,
            usage=f"%(prog)s {usage}[OPTIONS]",
        )  # fmt: skip

    models = command("models", tr("cli.models"), "list|download|check ")
    models.add_argument("action", choices=["list", "download", "check"], nargs="?", default="list")
    library = command("library", tr("cli.library"), "list|add|remove [PLACE ...] ")
    actions = library.add_subparsers(dest="action", prog="sonia-tui library")
    library.set_defaults(action="list", places=[])
    actions.add_parser("list", parents=[shared], allow_abbrev=False, usage="%(prog)s [OPTIONS]")
    for name in ("add", "remove"):
        usage = "%(prog)s PLACE ... [OPTIONS]"
        change = actions.add_parser(name, parents=[shared], allow_abbrev=False, usage=usage)
        change.add_argument("places", nargs="+", metavar="PLACE", help=tr("cli.library_places"))
    command("doctor", tr("cli.doctor"))
    command("devices", tr("cli.devices"))
    command("config", tr("cli.config"))
    bench = command("bench", tr("cli.bench"), "[CLIP ...] ")
    bench.add_argument("clips", type=_path, nargs="*", metavar="CLIP", help=tr("cli.bench_clips"))
    bench.add_argument("--output", type=_path, metavar="FILE", help=tr("cli.bench_output"))
    bench.add_argument("--json", action="store_true", help=tr("cli.bench_json"))
    mcp = command("mcp", tr("cli.mcp"), "list|check|login NAME|logout NAME|serve ")
    actions = mcp.add_subparsers(dest="action", prog="sonia-tui mcp")
    mcp.set_defaults(action="list")
    for name in ("list", "check", "login", "logout", "serve"):
        is_for_one = name in ("login", "logout")
        usage = f"%(prog)s {'NAME ' * is_for_one}[OPTIONS]"
        action = actions.add_parser(name, parents=[shared], allow_abbrev=False, usage=usage)
        if is_for_one:
            action.add_argument("server", metavar="NAME", help=tr("cli.mcp_name"))
    status = command("status", tr("cli.status"))
    status.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help=tr("cli.status_json")
    )
    for name in ("say", "ask", "toggle", "listen"):
        has_text = name in ("say", "ask")
        reach = command(name, tr(f"cli.{name}"), "TEXT " * has_text)
        reach.add_argument("--source", default="", metavar="NAME", help=tr("cli.source"))
        if has_text:
            reach.add_argument("words", nargs="*", metavar="TEXT", help=tr("cli.words"))
        elif name == "listen":
            reach.add_argument(
                "--timeout", type=float, default=30.0, metavar="N", help=tr("cli.timeout")
            )
    return parser

"""`sonia-tui bench`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from sonia_tui.app.bench.questions import clips_in, recorded, synthesised
from sonia_tui.app.bench.report import report, table
from sonia_tui.app.bench.run import measure
from sonia_tui.app.cli.subcommands import duplex_bench
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.worker.registry import engine_class


def run(settings: Settings, paths: Sequence[Path], output: Path | None, as_json: bool) -> int:
    clips = clips_in(paths)
    if engine_class(settings.engine).capabilities.continuous:
        return duplex_bench.run(settings, clips, output)
    if output and not output.parent.is_dir():
        raise SoniaError(tr("duplex_bench.no_folder", path=output.parent))
    questions = [recorded(clip) for clip in clips] or synthesised(settings)
    print(tr("bench.starting", count=len(questions)), file=sys.stderr)
    figures = report(measure(settings, questions))
    document = json.dumps(figures, indent=2)
    print(document if as_json else table(figures))
    if output or not as_json:
        target = output or settings.cache_dir / "bench.json"
        write_private(target, document)
        print(tr("bench.written", path=target), file=sys.stderr)
    return 0

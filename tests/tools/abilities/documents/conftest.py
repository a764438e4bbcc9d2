from dataclasses import replace

import pytest

from sonia_tui.tools.abilities.documents.index import collection
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider.sources import Query
from sonia_tui.tools.understanding.talk.patterns import content_words


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


@pytest.fixture
def settings(settings, tmp_path):
    return replace(settings, cache_dir=tmp_path / "cache")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "papers")


@pytest.fixture
def start(open_bench, folder, monkeypatch):
    monkeypatch.setattr(collection, "WAIT_SECONDS", 60)  # the machine may be busy

    def start(*places, **changes):
        bench = open_bench(library=tuple(map(str, places or [folder.path])), **changes)
        bench.documents = bench.toolbox.providers.named("documents")
        bench.documents.warm_up()
        return bench

    return start


def search(bench, question, language="en"):
    return bench.documents.search(Query(question, language, content_words(question, language)))


def text_found(bench, question):
    blocks = (block for each in search(bench, question) for block in each.blocks)
    return "\n".join(f"{block.label} {block.text}".strip() for block in blocks)


def warnings(bench):
    return [notice.text for notice in bench.seen(Notice)]

"""Searching real folders, as they change."""

import json
import os
import shutil
import stat
from dataclasses import replace

import psutil
import pytest

from sonia_tui.config import limits
from sonia_tui.tools.abilities.documents.index.location import index_file
from sonia_tui.tools.abilities.documents.index.scout import Scout
from sonia_tui.tools.provider.sources import Block, Document, Query
from tests.support.documents import pdf_of, write_document, write_folder
from tests.support.waiting import wait_until
from tests.tools.abilities.documents.conftest import search, text_found, warnings


def on_disk(settings):
    try:
        return b"".join(path.read_bytes() for path in index_file(settings).parent.glob("*"))
    except FileNotFoundError:  # its journal comes and goes
        return on_disk(settings)


def helpers(module=""):
    children = psutil.Process().children()
    running = (each for each in children if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in running if f"documents.index.{module}" in " ".join(each.cmdline())]


def test_a_chunk_comes_with_its_headings(start, folder):
    text = "# House\n## Heating\n### Boiler\nIt was serviced in May.\n## Bins\nMonday."
    path = folder.write("manual.md", text)
    blocks = (
        Block("heading", "Heating"), Block("heading", "Boiler"),
        Block("paragraph", "It was serviced in May."),
    )  # fmt: skip
    found = search(start(), "when did we last service the boilers")
    assert found == [Document("document", "House", blocks, str(path), "manual")]


def test_each_fact_of_a_generated_folder_is_found(start, folder):
    facts, bench = write_folder(folder.path, 120), start()
    for fact in facts:
        best, *others = search(bench, fact.question)
        assert (best.place, best.title) == (str(fact.path), fact.title) and len(others) <= 3
        assert fact.sentence in text_found(bench, fact.question)
    assert warnings(bench) == []


def test_other_forms_of_a_word_and_names_are_found(start, folder):
    folder.write("casa.txt", "Le caldaie vengono controllate ogni anno in città.")
    folder.write("router_setup.md", "# Internet\nThe Wi-Fi is fast. The doorbell is not.")
    bench = start()
    for word in ("caldaia", "controllare", "citta"):
        assert [each.title for each in search(bench, word, "it")] == ["casa"]
    for word in ("wifi", "wi fi", "routers", "internet", "door bell"):
        assert [each.title for each in search(bench, word)] == ["Internet"]


def test_common_words_count_together(start, folder):
    sections = ["# Notes\nThe boiler is old.", "# Notes\nThe kitchen is old."] * 1100
    folder.write(
        "a.md", "\n".join([*sections, "# Notes\nThe boiler is in the kitchen.", *sections])
    )
    best, *_ = search(start(), "is the boiler in the kitchen or the zoo")
    assert best.blocks[-1].text == "The boiler is in the kitchen."


def test_files_past_the_limit_are_left_out(folder, monkeypatch, capsys):
    monkeypatch.setattr(limits, "DOCUMENTS", 3)
    write_folder(folder.path, 5)
    Scout([str(folder.path)], [])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert sum(len(line["stamps"]) for line in lines) == 3
    assert list(lines[-1]["faults"].values()) == ["crowded"]


def test_terms_are_never_syntax(start, folder):
    folder.write("a.txt", "The shed is near the pond.")
    bench = start()
    for odd in ('"', "*", "NOT", "a:b", "(", "NEAR(", "^", "\0", "", "x" * 9999, "\ud800", "½"):
        assert len(bench.documents.search(Query("", "en", [odd, "shed", odd]))) == 1
    assert bench.documents.search(Query("", "en", [])) == [] and warnings(bench) == []


def test_changes_show_and_old_text_leaves_the_disk(start, folder, settings):
    path, bench = folder.write("a.md", "The key is under the zinnia."), start()
    assert "zinnia" in text_found(bench, "key")
    wait_until(lambda: b"zinnia" in on_disk(settings))
    folder.write(".a.md.swp", "The key is under the quokka.").replace(path)
    assert "zinnia" not in text_found(bench, "key")
    wait_until(lambda: "quokka" in text_found(bench, "key"))
    folder.write("new/deep/b.txt", "The ladder is by the jacaranda.")
    wait_until(lambda: search(bench, "ladder"))
    (folder.path / "new").rename(folder.path / "old")
    wait_until(lambda: any("/old/" in each.place for each in search(bench, "ladder")))
    folder.write("old/deep/b.txt", "The ladder is by the wombat.")
    wait_until(lambda: "wombat" in text_found(bench, "ladder"))
    path.unlink()
    (folder.path / "old").rename(folder.path / ".old")
    assert search(bench, "key ladder") == []
    parts = (b"inni", b"uokk", b"acarand", b"ombat")
    wait_until(lambda: not any(part in on_disk(settings) for part in parts))


def test_changes_made_while_she_was_off(start, folder, settings):
    gone, _ = folder.write("a.md", "The zinnia is red."), folder.write("b.md", "The van is red.")
    first = start()
    assert len(search(first, "red")) == 2
    first.toolbox.close()
    wait_until(lambda: not helpers())
    gone.unlink()
    folder.write("b.md", "The van is tan.")
    assert text_found(start(), "van zinnia") == "The van is tan."
    wait_until(lambda: b"inni" not in on_disk(settings))


def test_the_setting_changes_while_she_runs(start, folder, settings):
    one, two = folder.write("1/a.md", "A red zinnia."), folder.write("2/b.md", "A red quokka.")
    bench = start(one.parent)
    assert text_found(bench, "red") == "A red zinnia."
    bench.toolbox.reconfigure(replace(settings, library=(str(two),)))
    assert text_found(bench, "red") == "A red quokka."
    wait_until(lambda: b"uokk" in on_disk(settings) and b"inni" not in on_disk(settings))
    two.write_text("A red wombat.")
    wait_until(lambda: text_found(bench, "red") == "A red wombat.")
    bench.toolbox.reconfigure(replace(settings, library=("none",)))
    wait_until(lambda: not on_disk(settings) and not helpers())


def test_the_index_is_private_or_only_in_memory(start, folder, settings):
    folder.write("a.md", "A red van.")
    assert search(start(chat_persist=False), "van") and not settings.cache_dir.exists()
    assert search(start(), "van")
    modes = [
        stat.S_IMODE(p.stat().st_mode) for p in (index_file(settings), index_file(settings).parent)
    ]
    assert modes == [0o600, 0o700]


@pytest.mark.parametrize("damage", [
    lambda data: b"not a database" * 99, lambda data: data[: len(data) // 2],
    lambda data: data[:-8192] + b"\xff" * 8192, lambda data: data.replace(b'["para', b'{{para'),
], ids=["replaced", "cut", "overwritten", "garbled"])  # fmt: skip
def test_a_damaged_index_is_made_again(start, folder, settings, damage):
    [fact, *_], first = write_folder(folder.path, 20), start()
    assert search(first, fact.question)
    first.documents._opened.close(None)
    index_file(settings).write_bytes(damage(index_file(settings).read_bytes()))
    bench = start()
    assert fact.sentence in text_found(bench, fact.question) and warnings(bench) == []


def test_a_cache_that_cannot_be_written(start, folder, settings):
    folder.write("a.md", "A red van.")
    settings.cache_dir.write_text("a file")
    bench = start()
    assert search(bench, "van")
    assert ["--cache-dir" in each for each in warnings(bench)] == [True]


def test_two_instances_with_different_folders_share_the_cache(start, folder):
    one, two = folder.write("1/a.md", "A red zinnia."), folder.write("2/b.md", "A red quokka.")
    first = start(one.parent)
    assert search(first, "red")
    second, third = start(two.parent), start("none")
    assert text_found(second, "red") == "A red quokka." and search(third, "red") == []
    assert text_found(first, "red") == "A red zinnia."
    assert warnings(first) + warnings(second) == []


def test_hidden_and_sensitive_files_are_left_out(start, folder, tmp_path):
    for name in (".a.md", ".git/a.md", "node_modules/x/a.md", "secrets.txt", "id_rsa.txt", "a.zim"):
        folder.write(name, "A red herring.")
    outside = (".ssh/a.txt", ".diary/a.md", "config/a.md", "plain/credentials", "plain/.b.md")
    for at, name in enumerate(outside):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("A red herring.")
        (folder.path / f"link{at}.txt").symlink_to(tmp_path / name)
        (folder.path / f"folder{at}").symlink_to((tmp_path / name).parent)
    (tmp_path / "above.md").write_text("A red herring.")
    for name, target in (("up", tmp_path), ("loop", "loop"), ("inner.md", ".a.md")):
        (folder.path / name).symlink_to(target)
    os.mkfifo(folder.path / "pipe.txt")
    (tmp_path / "plain/van.md").write_text("A red van.")
    bench = start()
    assert text_found(bench, "red herring") == "A red van." and warnings(bench) == []
    folder.write(".git/b.md", "A red herring.")
    (folder.path / "late.txt").symlink_to(tmp_path / ".ssh/a.txt")
    (tmp_path / "plain/van.md").write_text("A red bus.")
    wait_until(lambda: text_found(bench, "red herring") == "A red bus.")


def test_no_secret_reaches_the_index(start, folder, settings):
    folder.write("a.md", "Bank password: hunter77\n\nWifi password: tulip2024\n\nUse zinniaquokka.")
    bench = start(llm_api_key="zinniaquokka")
    assert (
        text_found(bench, "password")
        == "Bank password [secret]\nWifi password tulip2024\nUse [key]."
    )
    wait_until(lambda: b"tulip2024" in on_disk(settings))
    assert b"hunter" not in on_disk(settings) and b"zinnia" not in on_disk(settings)


def test_bad_files_are_named_once_and_cost_only_themselves(start, folder):
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    folder.write("a.pdf", pdf_of("0 0 99 99 re f"))
    folder.write("b.pdf", pdf_of([("Some text", 10, 12)])[:150])
    folder.write("c.pdf", pdf_of("", extra=[lock], trailer="/Encrypt 5 0 R /ID [<00> <00>]"))
    folder.write("d.txt", b"x" * (limits.DOCUMENT_BYTES + 1))
    folder.write("e.txt", "caffè".encode("cp1252"))
    folder.write("empty.md", "")
    write_document(folder.path / "good.pdf", "Van", [("", ["The van is red."])])
    first = start()
    assert search(first, "van")
    [warning] = warnings(first)
    for part in ("a.pdf (a scan", "b.pdf (damaged", "c.pdf (locked", "d.txt (too large", "1 more"):
        assert part in warning
    first.documents._opened.close(None)
    second = start()
    assert search(second, "van") and warnings(second) == []
    folder.write("f.txt", "caffè".encode("utf-16"))
    assert "f.txt (its encoding is not UTF-8" in wait_until(lambda: warnings(second))[0]


def test_a_missing_folder_is_named_and_then_awaited(start, folder):
    bench = start(folder.path / "usb")
    assert search(bench, "van") == []
    bench.documents.warm_up()
    folder.write("usb/a.md", "A red van.")
    wait_until(lambda: search(bench, "van"))
    assert [f"{folder.path}/usb (not found" in each for each in warnings(bench)] == [True]
    shutil.rmtree(folder.path / "usb")
    folder.write("usb/b.md", "A red bus.")
    wait_until(lambda: search(bench, "bus"))


def endless_pdf():
    """Each form draws the next one ten times."""
    forms = [
        f"<< /Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X {number + 1} 0 R >> >>"
        f" /Length 60 >>\nstream\n{'/X Do ' * 10}\nendstream"
        for number in range(5, 17)
    ]
    return pdf_of("/X Do", extra=forms, resources="/XObject << /X 5 0 R >>")


def test_a_pdf_that_never_ends_holds_up_nothing_else(start, folder):
    folder.write("a.md", "A red van.")
    bench = start()
    assert search(bench, "van")
    folder.write("endless.pdf", endless_pdf())
    wait_until(lambda: len(helpers("extractor")) == 2)
    write_document(folder.path / "good.pdf", "Tram", [("", ["The tram is green."])])
    folder.write("a.md", "A red bus.")
    wait_until(lambda: search(bench, "bus"))
    assert not search(bench, "tram")
    wait_until(lambda: search(bench, "tram"), 120)
    assert "endless.pdf" in wait_until(lambda: warnings(bench))[0]


def test_a_helper_that_dies_is_replaced(start, folder):
    folder.write("a.md", "A red van.")
    bench = start()
    assert search(bench, "van")
    for module, word in (("extractor", "bus"), ("scout", "tram")):
        [child] = helpers(module)
        child.kill()
        folder.write("a.md", f"A red {word}.")
        wait_until(lambda word=word: search(bench, word))
    assert warnings(bench) == []


def test_a_question_does_not_wait_for_a_large_folder(start, folder):
    write_folder(folder.path, 1500)
    search(bench := start(), "boiler")
    assert not bench.documents._opened.is_complete

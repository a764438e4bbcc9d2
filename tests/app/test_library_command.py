"""`sonia-tui library`, and the library in `config` and `doctor`."""

import os
import tomllib

import pytest

from sonia_tui.app.cli.subcommands import config, doctor, library
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings.loading import load_settings
from sonia_tui.config.settings.paths import config_file
from sonia_tui.tools.knowledge.kiwix.store import book_named, default_book, downloads
from tests.support.kiwix import kiwix as kiwix
from tests.support.kiwix import small_zim
from tests.support.outside import shared
from tests.support.running import sonia


@pytest.fixture(scope="module")
def zim(tmp_path_factory):
    return small_zim(tmp_path_factory.mktemp("zim") / "tea.zim", "Tea\x1b[2J time")


@pytest.fixture(autouse=True)
def a_new_user(kiwix, zim, monkeypatch, tmp_path):
    kiwix.publish(zim)
    monkeypatch.delenv("SONIA_LIBRARY")
    monkeypatch.setenv("SONIA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(action, *places, status=0):
        assert library.run(load_settings({}, None), action, [*map(str, places)]) == status
        return capsys.readouterr().out

    return run


def current():
    return load_settings({}, None).settings


def saved():
    return tomllib.loads(config_file().read_text())["library"]


def test_adding_a_folder_keeps_the_default_and_removing_all_leaves_none(run, tmp_path, kiwix):
    (tmp_path / "my_notes").mkdir()
    assert "Not downloaded yet" in run("list")
    run("add", "my_notes", "./my_notes/")
    assert saved() == ["wikipedia", str(tmp_path / "my_notes")]
    run("remove", "my_notes/", "Wikipedia")
    assert saved() == ["none"] and "is empty" in run("list")
    run("add", "my_notes")
    assert saved() == [str(tmp_path / "my_notes")] and kiwix.requests == []


def test_the_default_is_downloaded_described_and_deleted(kiwix):
    added = sonia("library", "add", "--locale", "en", "wikipedia")
    assert added.returncode == 0 and "Downloading wikipedia_en_top_mini" in added.stderr
    listed = sonia("library")
    assert r"Tea\x1b[2J time · eng · 1 articles · 1 MB · 2026-09-14" in listed.stdout
    assert "Deleted" in sonia("library", "remove", "wikipedia").stdout
    assert saved() == ["none"] and downloads(current()) == [] and len(kiwix.requests) == 3
    assert not default_book(current()).is_there


def test_a_real_kiwix_file_is_described(run):
    listed = run("add", shared("knowledge/zim/wikipedia_en_ray_charles_mini_2020-03.zim"))
    assert "Ray Charles · eng · 129 articles" in listed


def test_a_name_gets_the_smallest_flavour_unless_it_has_one(run, kiwix, zim):
    kiwix.publish(zim, name="wiktionary_it_all", flavour="maxi", listed_size=10**10)
    kiwix.publish(zim, name="wiktionary_it_all", flavour="nopic")
    kiwix.publish(zim, name="cooking.stackexchange.com_en_all", flavour="")
    run("add", "Wiktionary_it_all", "wiktionary_it_all_maxi", "cooking.stackexchange.com_en_all")
    names = "wiktionary_it_all_nopic", "wiktionary_it_all_maxi", "cooking.stackexchange.com_en_all"
    assert saved() == ["wikipedia", *(str(book_named(current(), name).path) for name in names)]
    with pytest.raises(UsageError, match="fits several"):
        run("remove", "wiktionary_it_all")
    run("remove", "wiktionary_it_all_maxi")
    run("remove", "wiktionary_it_all")
    assert [book.name for book in downloads(current())] == [names[2]] and len(saved()) == 2


def test_the_users_own_files_are_never_deleted_even_in_her_folder(run, tmp_path, zim):
    (folder := default_book(current()).folder).mkdir(parents=True)
    own = [tmp_path / "own.zim", folder / "own_en_all.zim", default_book(current()).path]
    for path in own:
        path.write_bytes(zim)
    run("add", *own, tmp_path)
    run("remove", *own, tmp_path, "wikipedia")
    assert saved() == ["none"] and all(path.read_bytes() == zim for path in own)


def test_a_download_that_another_entry_needs_is_kept(run):
    run("add", "wikipedia", "wikipedia_en_top")
    run("remove", "wikipedia_en_top")
    assert saved() == ["wikipedia"] and default_book(current()).is_there
    run("remove", "wikipedia_en_top")
    assert saved() == ["none"] and not default_book(current()).is_there


def test_a_download_under_way_is_not_deleted(run):
    run("add", "wikipedia")
    with default_book(current()).lock():
        result = sonia("library", "remove", "wikipedia")
    assert "not deleted" in result.stderr and "not in use" in run("list")
    assert "Deleted" in run("remove", "wikipedia")


def test_an_unfinished_download_is_not_saved_and_can_be_deleted(run, kiwix, zim):
    kiwix.publish(zim, name="vikidia_it_all")
    kiwix.budget = 1000
    with pytest.raises(SoniaError, match="goes on from there"):
        run("add", "vikidia_it_all")
    assert not config_file().exists() and "Partly downloaded" in run("list")
    run("remove", "vikidia_it_all")
    assert downloads(current()) == []


def test_a_damaged_download_is_named_and_fetched_again(run, zim):
    run("add", "wikipedia")
    os.truncate(default_book(current()).path, len(zim) // 2)
    assert "cut short" in run("list", status=1)
    run("add", "wikipedia")
    assert default_book(current()).path.read_bytes() == zim


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("notse", "No such file"), ("a_b.zim", "No such file"), ("empty.zim", "no ZIM file"),
        ("pipe.zim", "neither a file"), ("none", "Use `sonia"), (" ", "Use `sonia"),
        ("https://x.example/a.zim", "no addresses"), ("caf\udce9", "not UTF-8"),
    ],
)  # fmt: skip
def test_what_cannot_be_used_is_not_added(run, tmp_path, kiwix, place, message):
    (tmp_path / "empty.zim").touch()
    (tmp_path / "caf\udce9").mkdir()
    os.mkfifo(tmp_path / "pipe.zim")
    with pytest.raises(UsageError, match=message):
        run("add", place)
    assert not config_file().exists() and kiwix.requests == []


def test_what_is_not_an_entry_is_not_removed(run, tmp_path, zim):
    (tmp_path / "a.zim").write_bytes(zim)
    assert "a.zim" in run("add", tmp_path)
    for place, message in {"a.zim": "its folder", "b.zim": "not in the saved"}.items():
        with pytest.raises(UsageError, match=message):
            run("remove", place)


def test_a_variable_that_overrides_is_named_and_not_saved(run, tmp_path, monkeypatch):
    assert "overrides the" not in run("add", tmp_path) + run("list")
    monkeypatch.setenv("SONIA_LIBRARY", "/elsewhere")
    assert "SONIA_LIBRARY in the environment overrides" in run("remove", "wikipedia")
    assert saved() == [str(tmp_path)]


def test_config_shows_both_lists_but_no_private_address(capsys):
    flags = {"library": "wikipedia,/notes", "calendar": "/a.ics,https://x.example/private/b.ics"}
    config.run(load_settings(flags, None))
    shown = tomllib.loads(capsys.readouterr().out)
    assert shown["library"] == ["wikipedia", "/notes"]
    assert shown["calendar"] == ["/a.ics", "https://x.example/********"]


@pytest.mark.parametrize(("places", "mark"), [(".", "✓"), ("wikipedia", "!"), ("gone.zim", "✗")])
def test_the_doctor_checks_it_and_downloads_nothing(capsys, kiwix, places, mark):
    checks = doctor._Doctor(load_settings({"library": places}, None).settings)
    assert checks.passes("Library", checks.library) == (mark != "✗")
    assert capsys.readouterr().out.startswith(f"{mark} Library") and kiwix.requests == []

from dataclasses import replace

import pytest

from sonia_tui.config.settings.loading import load_settings, save_settings
from sonia_tui.config.settings.places import masked
from sonia_tui.tools.knowledge.kiwix.store import default_book
from sonia_tui.tools.knowledge.shelf import Shelf, shelf_of


def test_a_folder_gives_its_own_zim_files_and_is_a_folder_of_documents(settings, tmp_path):
    (folder := tmp_path / "books.zim").mkdir()
    (folder / "deeper.zim").mkdir()
    for name in ("b.ZIM", "a.zim", "._a.zim", "notes.md", "deeper.zim/c.zim"):
        (folder / name).touch()
    named = (folder, folder / "a.zim", tmp_path / "gone.zim", tmp_path / "gone")
    assert shelf_of(replace(settings, library=tuple(map(str, named)))) == Shelf(
        (folder / "a.zim", folder / "b.ZIM", tmp_path / "gone.zim"), (folder, tmp_path / "gone")
    )


@pytest.mark.parametrize(
    ("library", "counts"),
    [((), True), (("wikipedia", "/notes"), True), (("none",), False), (("/notes",), False)],
)
def test_the_default_counts_once_it_is_there(settings, tmp_path, library, counts):
    settings = replace(settings, cache_dir=tmp_path, library=library)
    book = default_book(settings)
    book.folder.mkdir()
    book.draft("0" * 64).touch()
    assert shelf_of(settings).archives == ()
    book.keep("0" * 64)
    assert shelf_of(settings).archives == (book.path,) * counts


def test_the_word_is_no_path_but_a_folder_can_have_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home/ada")
    flags = {"library": ["Wikipedia, ~/notes", "./wikipedia"], "calendar": ["wikipedia"]}
    settings, folder = load_settings(flags, None).settings, str(tmp_path / "wikipedia")
    assert settings.library == ("wikipedia", "/home/ada/notes", folder)
    assert settings.calendar == (folder,)


def test_a_saved_path_with_a_comma_stays_whole_while_its_disk_is_away(monkeypatch):
    monkeypatch.delenv("SONIA_LIBRARY")
    save_settings({"library": ("/away/Letters, 2020: all",)})
    assert load_settings({}, None).settings.library == ("/away/Letters, 2020: all",)


@pytest.mark.parametrize(
    "rest", ["x.example/secret.ics", "x.example?secret", "a:secret@x.example", "a:secret/b@x"]
)
def test_no_more_of_an_address_than_its_host_is_shown(rest):
    assert masked(f"webcal://{rest}") in ("webcal://x.example/********", "webcal:///********")

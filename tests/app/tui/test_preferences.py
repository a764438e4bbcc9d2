from dataclasses import replace

from sonia_tui.app.tui.theme_files import load_theme
from sonia_tui.config.settings.paths import themes_dir
from sonia_tui.engines.commands import ActivateSkills, Mute, PreviewVoice
from sonia_tui.engines.events import Loading
from tests.app.tui.scenes import TALKING
from tests.app.tui.stage import FakeSession, using


async def test_the_language_changes_live_everywhere(settings):
    session = FakeSession(settings, TALKING)
    async with using(session) as user:
        await user.opens_settings()
        await user.press("enter", "down", "enter")
        await user.sees("Impostazioni", "Velocità")
        await user.press("escape")
        await user.sees("In ascolto", "Conversazione", "interrotta", "RTF 0,93×", "Scrivi", "Esci")
        assert session.applied == [{"locale": "it"}]


async def test_settings_are_set_by_keyboard_alone(session):
    session.offer = replace(session.offer, voices=("[/b]\x1b[2J",), skills={"a": True, "[/": False})
    async with using(session) as user:
        await user.opens_settings()
        await user.opens("Voice")
        await user.press("down", "enter")
        await user.sees(r"[/b]\x1b[2J", "Saved: Voice")
        await user.opens("Preview")
        await user.opens("Language model")
        await user.enters("tiny")
        await user.sees("Saved: Language model")
        await user.opens("through pi")
        await user.opens("Shell commands")
        await user.enters("never")
        await user.sees("Saved: Shell")
        await user.opens("[/")
    changed = {"voice": "[/b]\x1b[2J", "llm_model": "tiny", "llm_via_pi": True, "cmd_mode": "off"}
    assert session.applied == [{name: value} for name, value in changed.items()]
    assert session.sent == [PreviewVoice(), ActivateSkills(frozenset({"a", "[/"}))]


async def test_a_refused_setting_says_why_and_goes_back(session):
    session.refusal = "The disk is [full"
    async with using(session, (40, 10)) as user:
        await user.opens_settings()
        await user.clicks("English")
        await user.clicks("Italiano")
        await user.sees("The disk is [full", "English")
        await user.no_longer_sees("Italiano")


async def test_the_palette_runs_actions_and_switches_to_a_theme_of_the_users(session):
    themes_dir().mkdir(parents=True)
    (themes_dir() / "sepia.toml").write_text('extends = "light"\nbackground = "#f4ecd8"')
    async with using(session) as user:
        await user.press("ctrl+p")
        await user.enters("sepia")
        await user.until(lambda: user.app.main.styles.background.hex == "#F4ECD8")
        await user.press("ctrl+p")
        await user.enters("zzzz")
        await user.press("ctrl+u")
        await user.enters("mute")
        await user.until(lambda: session.sent == [Mute(True)])
    assert session.applied == [{"theme": "sepia"}]


async def test_remapped_keys_work_and_mistakes_are_explained(settings):
    session = FakeSession(replace(settings, theme="drak", keymap={"mute": "ctrl+e", "serch": "f6"}))
    async with using(session, (120, 24)) as user:
        await user.sees("^e Mute", "Did you mean “search”?", "no theme “drak”")
        await user.press("ctrl+t", "ctrl+e")
        assert session.sent == [Mute(True)]
        assert user.app.current_theme == load_theme("dark")


async def test_places_are_added_and_removed_one_by_one_and_an_address_stays_private(settings):
    private = "https://ada:hunter2@cal.example/private-123/basic.ics"
    session = FakeSession(replace(settings, library=("wikipedia",), calendar=(private,)))
    async with using(session, (100, 60)) as user:
        await user.opens_settings()
        await user.sees("https://cal.example/***")
        assert "private-123" not in user.screen and "hunter2" not in user.screen
        await user.opens("Library")
        await user.press("enter")
        await user.enters("/notes")
        await user.sees("wikipedia, notes")
        for gone in ("wikipedia, notes", "notes"):
            await user.press("enter")
            await user.enters("stop")
            await user.no_longer_sees(gone)
        await user.opens("Calendars")
        await user.sees("Stop using https://cal.example/***")
        assert "private-123" not in user.screen
        await user.press("enter")
        await user.enters("/a.ics")
        await user.sees("Saved: Calendars")
    libraries = [("wikipedia", "/notes"), ("/notes",), ("none",)]
    assert session.applied == [
        *({"library": each} for each in libraries),
        {"calendar": (private, "/a.ics")},
    ]


async def test_the_librarys_download_shows_in_the_title_until_it_stops(session):
    async with using(session) as user:
        await user.receives(Loading("library", "wikipedia_en_top_mini", "downloading", 10**8, 3e8))
        assert "wikipedia_en_top_mini 33% 100/300 MB" in user.rows[0]
        await user.receives(Loading("library", "wikipedia_en_top_mini", "stopped"))
        assert "wikipedia" not in user.screen

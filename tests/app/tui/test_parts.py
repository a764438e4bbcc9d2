"""The parts that need no running app."""

import gc
import stat
import weakref
from dataclasses import replace
from typing import get_args, get_type_hints

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.color import Color
from textual.content import Content

from sonia_tui.app.cli import collector
from sonia_tui.app.cli.collector import MOST_LATE_FREEZES, spare_the_collector
from sonia_tui.app.session.export import export_conversation
from sonia_tui.app.tui import inbox
from sonia_tui.app.tui.keymap import ACTIONS, INTERFACE_COMMANDS, Keymap
from sonia_tui.app.tui.settings_screen import SECTIONS
from sonia_tui.app.tui.theme_files import load_theme
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.settings.paths import themes_dir
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.events import (
    Activity,
    AgentWork,
    Assistant,
    Feature,
    Levels,
    Partial,
    Ready,
    State,
    Task,
    Timeline,
    ToolUsed,
    User,
)
from sonia_tui.themes.palettes import BUILT_IN, built_in_palette
from sonia_tui.widgets.latency import STAGE_COLOURS
from sonia_tui.widgets.markdown import markdown_rows
from sonia_tui.widgets.models import ROLES
from sonia_tui.widgets.rows import joined
from sonia_tui.widgets.viewport import Viewport
from tests.app.tui.scenes import LINES
from tests.support.outside import PROJECT


def test_the_inbox_keeps_order_and_only_the_newest_of_what_replaces_itself():
    wakes = []
    box = inbox.Inbox(lambda: wakes.append(1))
    sent = (Partial("a"), Levels(0, 0), Assistant("ab", 1), Levels(1, 1), Partial("next"))
    for event in sent:
        box.put(event, 0)
    assert tuple(event for event, _ in box.take()) == sent[2:]
    assert wakes == [1]


def test_an_agents_work_wakes_the_interface_though_other_events_wait():
    wakes = []
    box = inbox.Inbox(lambda: wakes.append(box.is_urgent))
    work = AgentWork("a1", "agent", text="Hello")
    for event in (Levels(0, 0), work, work):
        box.put(event, 0)
    box.take()
    assert wakes == [False, True] and not box.is_urgent


def test_a_full_inbox_says_what_it_dropped():
    box = inbox.Inbox(lambda: None)
    for _ in range(inbox.MAX_WAITING + 7):
        box.put(Timeline("phrase"), 0)
    *kept, (notice, _) = box.take()
    assert len(kept) == inbox.MAX_WAITING and "missed 7 updates" in notice.text


@given(st.lists(st.integers(1, 9), max_size=12), st.integers(1, 8), st.lists(st.integers(-20, 20)))
def test_the_viewport_scrolls_as_if_every_row_had_been_measured(heights, height, moves):
    rows = [(index, row) for index, count in enumerate(heights) for row in range(count)]
    viewport = Viewport(lambda: len(heights), heights.__getitem__)
    viewport.height = height
    top = last = max(len(rows) - height, 0)
    for move in moves:
        viewport.scroll(move)
        top = min(max(top + move, 0), last)
        assert viewport.visible() == rows[top : top + height]


@pytest.fixture
def usual_collector():
    callbacks = list(gc.callbacks)
    yield
    gc.callbacks[:] = callbacks
    gc.unfreeze()


def test_an_engine_that_was_replaced_is_freed_though_it_was_spared_collection(usual_collector):
    engine = Viewport(int, int)
    engine.anchor = engine
    remains = weakref.ref(engine)
    spare_the_collector(Ready("cascade", {}), 0)
    del engine
    gc.collect()
    assert remains()
    spare_the_collector(State("loading"), 0)
    assert remains() is None


def test_what_makes_collections_slow_is_spared_too_but_not_for_ever(usual_collector, monkeypatch):
    spare_the_collector(Ready("cascade", {}), 0)
    loads, spared = [], []
    for slow_seconds in [3600] + [0] * (MOST_LATE_FREEZES + 1):
        monkeypatch.setattr(collector, "SLOW_SECONDS", slow_seconds)
        frozen = gc.get_freeze_count()
        loads.append([[] for _ in range(500)])
        gc.collect()
        spared.append(gc.get_freeze_count() > frozen)
    assert spared == [False] + [True] * MOST_LATE_FREEZES + [False]


def plain(text, width=30):
    return [row.plain.rstrip() for row in markdown_rows(text, width)]


def test_markdown_is_rendered_and_html_is_not():
    text = "# Plan\n3. *one*\n4. `two`\n   - deep\n\n> so\n\n```\na  [b]\n```\n<b>2 * 3</b>"
    assert plain(text) == [
        "Plan", "", "3. one", "4. two", "   • deep", "", "▎ so", "", " a  [b]", "", "<b>2 * 3</b>",
    ]  # fmt: skip


def test_a_wide_table_wraps_within_its_columns():
    rows = plain("|a|b|\n|-|-|\n|1|one two three four|", 20)
    assert rows == ["a │ b", "──┼─────────────────", "1 │ one two three", "  │ four"]


PIECES = ["# ", "- ", "1. ", "> ", "```", "\n", "\n\n", "|a|b|\n|-|-|\n", "|", "**", "`", "[", "]"]
PIECES += ["(x)", "![", "&#27;", "&#x202e;", "\x1b", "\t", "word ", "漢字", "    ", "---", "~~"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.integers(20, 60))
def test_any_markdown_fits_its_width_and_holds_no_control(text, width):
    rows = markdown_rows(text, width)
    assert rows
    for row in rows:
        assert row.cell_length <= width and row.plain.isprintable()


def test_markdown_nested_without_end_is_still_shown():
    assert "core" in "".join(plain("**" * 3000 + "core" + "**" * 3000, 40_000))


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"mutte": "f5"}, "Did you mean “mute”?"),
        ({"mute": "control-t"}, "is not a key"),
        ({"mute": ""}, "is not a key"),
        ({"approve": "y"}, "needed for typing"),
        ({"approve": "enter"}, "needed for typing"),
        ({"mute": "ctrl+c"}, "needed for typing"),
        ({"mute": "ctrl+y"}, "already belongs to approve"),
    ],
)
def test_a_wrong_key_is_explained_and_changes_nothing(chosen, cause):
    keys = Keymap(chosen)
    (problem,) = keys.problems
    assert cause in problem
    assert list(map(keys.labels, ACTIONS)) == list(map(Keymap({}).labels, ACTIONS))


def test_keys_can_be_swapped_listed_and_written_in_any_case():
    keys = Keymap({"mute": "Ctrl+F, F5", "search": "ctrl+t", "copy": "?"})
    assert keys.problems == []
    found = [
        keys.action_for(key, "conversation") for key in ("ctrl+f", "f5", "ctrl+t", "question_mark")
    ]
    assert found == ["mute", "mute", "search", "copy"]


def theme_file(content, name="mine.toml"):
    themes_dir().mkdir(parents=True, exist_ok=True)
    (themes_dir() / name).write_bytes(content)


def test_a_theme_file_reads_the_same_however_it_was_saved():
    theme_file(b'extends = "light"\nprimary = "#aa0000"\n')
    clean = load_theme("mine")
    (themes_dir() / "mine.toml").unlink()
    theme_file(b'\xef\xbb\xbf\r\nExtends = "Light"\r\n\r\nPRIMARY = "#AA0000"\r\n', "Mine.TOML")
    assert load_theme("MINE") == clean
    assert (clean.primary, clean.dark) == ("#AA0000", False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'primery = "red"', "Did you mean “primary”?"),
        (b'primary = "reddish"', "is not a colour"),
        (b"primary = [1]", "is not a colour"),
        (b'extends = "blue"', "must be one of"),
        (b"primary = #ff0000", "must be TOML"),
        ('primary = "red"'.encode("utf-16"), "UTF-8"),
        (b"a = " + b"[" * 5000, "must be TOML"),
        (b"#" * 2_000_000, "at most"),
    ],
    ids=range(8),
)
def test_a_wrong_theme_file_names_the_cause(content, cause):
    theme_file(content)
    with pytest.raises(SoniaError, match=r"mine\.toml") as refusal:
        load_theme("mine")
    assert cause in str(refusal.value)


def luminance(colour):
    parts = Color.parse(colour).normalized
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("name", BUILT_IN)
def test_text_has_the_contrast_that_wcag_asks_for(name):
    palette = built_in_palette(name)
    for ink in palette.keys() - {"dark", "background", "surface", "faint"}:
        for paper in ("background", "surface"):
            low, high = sorted([luminance(palette[ink]), luminance(palette[paper])])
            assert high / low >= (7 if name == "high-contrast" else 4.5), (ink, paper)


def test_an_export_is_private_markdown_without_keys_or_escapes(settings, tmp_path):
    settings = replace(settings, llm_api_key='sk-"secret')
    tool = ToolUsed("run_command", {"command": 'echo sk-"secret'}, False, "```\n\x1b[2J", 9)
    path = export_conversation(
        [*LINES, tool, User('sk-"secret', "en", 10)], settings, str(tmp_path)
    )
    text = path.read_text()
    assert "## You\n\nHow do I make" in text and "so\n\n*(interrupted)*" in text
    assert '### ✗ run_command\n\n````\n{"command": "echo [key]"}\n```\n\\x1b[2J\n````' in text
    assert "secret" not in text
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_export_never_overwrites_and_says_why_it_failed(settings, tmp_path):
    taken = tmp_path / "taken.md"
    taken.write_text("mine")
    for destination in (taken, taken / "below.md", tmp_path / ("long" * 100)):
        with pytest.raises(SoniaError, match=tmp_path.name):
            export_conversation(LINES, settings, str(destination))
    assert taken.read_text() == "mine"
    with pytest.raises(SoniaError, match="nothing to export"):
        export_conversation([], settings)


def test_every_string_whose_key_is_computed_exists_in_both_languages():
    families = {
        "keys.{}_help": ACTIONS,
        "tui.state_{}": get_args(Activity),
        "tui.lacks_{}": get_args(Feature),
        "tui.step_{}": get_args(get_type_hints(Timeline)["step"]),
        "tui.task_{}": get_args(get_type_hints(Task)["kind"]),
        "tui.stage_{}": STAGE_COLOURS,
        "tui.role_{}": ROLES,
        "preferences.section_{}": SECTIONS,
        "preferences.{}": [name for names in SECTIONS.values() for name in names],
    }
    for family, names in families.items():
        assert all(tr_in(language, family.format(n)) for n in names for language in LANGUAGES)


def test_the_manual_lists_every_action_key_command_and_colour():
    manual = (PROJECT / "docs" / "use.md").read_text()
    for id, action in ACTIONS.items():
        assert f"| `{id}` | `{action.keys}` |" in manual
    assert all(f"`/{name}" in manual for name in INTERFACE_COMMANDS)
    assert all(f"`{colour}`" in manual for colour in built_in_palette("dark").keys() - {"dark"})


@pytest.mark.parametrize("count", [0, 1, 3])
def test_joined_parts_are_as_wide_as_their_text(count):
    gap, part = Content(" · "), Content("word")
    assert (gap.cell_length, part.cell_length) == (3, 4)
    row = joined(gap, [part] * count)
    assert row.plain == " · ".join(["word"] * count)
    assert row.cell_length == len(row.plain)

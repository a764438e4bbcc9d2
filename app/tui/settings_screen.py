"""The settings that can change while running. Each is applied and saved as soon as it is set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import get_args, get_type_hints

from textual import events, work
from textual.content import Content
from textual.widgets import Static

from sonia_tui.app.session.port import ChangeSettings, Choices, SessionPort
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.dialog import Dialog, Entry, Picker, Question
from sonia_tui.app.tui.theme_files import theme_names
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES, language_name
from sonia_tui.config.settings import SECRETS, Settings
from sonia_tui.config.settings.places import WIKIPEDIA, in_use, masked, with_place, without_place
from sonia_tui.config.strings import tr
from sonia_tui.engines.commands import ActivateSkills, PreviewVoice
from sonia_tui.widgets.menu import Choice, Menu
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import BLANK, fit, phrase, prose

SECTIONS = {
    "interface": ("locale", "theme", "show_times"),
    "speech": ("voice", "preview", "speed", "volume", "language"),
    "sound": ("microphone", "speaker", "listen_mode", "patience", "name", "aec"),
    "mind": (
        "engine", "model", "llm_model", "llm_base_url", "llm_api_key", "system_prompt",
        "llm_via_pi",
    ),
    "actions": (
        "cmd_mode", "notifications", "mcp_config", "mcp_write_policy", "skills_dir", "agent",
    ),
    "knowledge": ("library", "calendar"),
    "online": ("weather", "weather_place", "weather_units", "wikipedia", "searxng_url"),
}  # fmt: skip
_TYPED = (
    "name", "model", "llm_model", "llm_base_url", "weather_place", "searxng_url", "llm_api_key",
    "mcp_config", "skills_dir",
)  # fmt: skip
_FOUND = ("engine", "voice", "microphone", "speaker")  # their values come from the session
_SPEEDS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0)
_VOLUMES = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.4, 2.0)


class SettingsScreen(Dialog):
    def __init__(self, session: SessionPort, change: ChangeSettings) -> None:
        self._session = session
        self._change = change
        self._choices = Choices((), (), (), (), {})
        self._looking = True
        self._refused: dict[str, object] = {}  # offered again, to be corrected
        self._menu = Menu()
        self._outcome = Static(id="outcome")
        super().__init__(tr("keys.settings"), self._menu, self._outcome)

    def on_mount(self) -> None:
        self._look_up()

    def on_resize(self) -> None:
        self._list()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", "space"):
            event.stop()  # or it would also answer the dialog that it opens
            self._menu.choose()
        else:
            self._menu.steer(event.key)

    @work(exclusive=True)
    async def _look_up(self) -> None:
        self._looking = True
        self._say(tr("preferences.looking"), "$muted")
        try:
            self._choices = await in_background(self._session.choices)
        except SoniaError as error:  # the other settings may be the way to mend it
            self._say(str(error), "$error")
        else:
            self._say(tr("preferences.hint"), "$muted")
        self._looking = False
        self._list()

    def _say(self, text: str, style: str) -> None:
        self._outcome.update(prose(text, style))

    def _list(self) -> None:
        self.entitle(tr("keys.settings"))
        self._menu.show(list(self._rows())[1:])

    def _rows(self) -> Iterator[Choice]:
        for section, names in SECTIONS.items():
            yield from _heading(section)
            yield from map(self._setting, names)
        yield from _heading("skills")
        for skill, active in self._choices.skills.items():
            yield self._row(skill, _switch(active), partial(self._toggle_skill, skill))
        if not self._choices.skills and not self._looking:
            yield Choice(prose(f"  {tr('preferences.no_skills')}", "$muted"))

    def _setting(self, name: str) -> Choice:
        if name == "preview":
            label = Content.styled(f"► {tr('preferences.preview')}", "$secondary")
            return self._row("", label, partial(self._session.send, PreviewVoice()))
        value = getattr(self._session.settings, name)
        if isinstance(value, bool):
            shown, edit = _switch(value), partial(self._set, name, not value)
        elif isinstance(value, tuple):
            shown = phrase(", ".join(map(_short, in_use(name, value)))) or _hint(name)
            edit = partial(self._edit_places, name, value)
        elif name == "agent":
            shown, edit = phrase(value) or _hint(name), partial(self._pick_agent, value)
        elif name in _TYPED:
            text = str(value or "")
            shown = phrase("•" * 8 if text and name in SECRETS else text) or _hint(name)
            edit = partial(self._ask, name, text)
        else:
            shown = phrase(_label(name, value)) + Content.styled(" ▼", "$muted")
            edit = partial(self._pick, name, value)
        return self._row(tr(f"preferences.{name}"), shown, edit)

    def _row(self, label: str, value: Content, run: Callable[[], None]) -> Choice:
        width = min(self.app.size.width * 2 // 5, 26)
        return Choice(fit(phrase(f"  {label}", "$muted"), width) + " " + value, run)

    def _ask(self, name: str, value: str) -> None:
        draft = str(self._refused.get(name, value))
        prompt = Prompt(draft, placeholder=tr(f"preferences.{name}_hint"))
        prompt.password = name in SECRETS
        self.app.push_screen(Question(tr(f"preferences.{name}"), prompt, partial(self._set, name)))

    def _edit_places(self, name: str, value: tuple[str, ...]) -> None:
        """One at a time, so that no private address has to be shown to be kept."""
        places = in_use(name, value)
        entries = [Entry(tr("preferences.add_place"), partial(self._ask_place, name), "+")]
        if name == "library" and WIKIPEDIA not in places:
            add = partial(self._add_place, name, WIKIPEDIA)
            entries.append(Entry(tr("preferences.add_wikipedia"), add, "+"))
        for place in places:
            remove = partial(self._set, name, without_place(name, value, place))
            entries.append(Entry(tr("preferences.remove_place", place=masked(place)), remove, "–"))
        self.app.push_screen(Picker(tr(f"preferences.{name}"), entries))

    def _ask_place(self, name: str) -> None:
        prompt = Prompt(placeholder=tr(f"preferences.{name}_place"))
        add = partial(self._add_place, name)
        self.app.push_screen(Question(tr(f"preferences.{name}"), prompt, add))

    def _add_place(self, name: str, place: str) -> None:
        if place:
            self._set(name, with_place(name, getattr(self._session.settings, name), place))

    def _pick(self, name: str, current: object) -> None:
        if self._looking and name in _FOUND:
            return
        values = _values(name, self._choices)
        values += [] if current in values else [current]
        entries = [
            Entry(_label(name, value), partial(self._set, name, value), "✓" * (value == current))
            for value in values
        ]
        self.app.push_screen(Picker(tr(f"preferences.{name}"), entries, values.index(current)))

    def _pick_agent(self, current: str) -> None:
        names = {"": tr("agents.none")} | {name: name for name in self._choices.agents}
        entries = [
            Entry(label, partial(self._set, "agent", name), "✓" * (name == current))
            for name, label in names.items()
        ]
        entries.append(Entry(tr("preferences.agent_line"), partial(self._ask, "agent", current)))
        self.app.push_screen(Picker(tr("preferences.agent"), entries))

    def _toggle_skill(self, skill: str) -> None:
        skills = {**self._choices.skills, skill: not self._choices.skills[skill]}
        self._choices = replace(self._choices, skills=skills)
        self._session.send(ActivateSkills(frozenset(filter(skills.get, skills))))
        self._list()

    def _set(self, name: str, value: object) -> None:
        self.app.run_worker(self._apply(name, value))  # the app's, so that it outlives the dialog

    async def _apply(self, name: str, value: object) -> None:
        try:
            await self._change({name: value})
        except SoniaError as error:
            self._refused[name] = value
            outcome = str(error), "$error"
        else:
            self._refused.pop(name, None)
            outcome = f"✓ {tr('preferences.saved')}: {tr(f'preferences.{name}')}", "$success"
        if self in self.app.screen_stack:
            self._say(*outcome)
            self._list()
            if name in ("engine", "skills_dir") and name not in self._refused:  # other choices
                self._look_up()
        elif name in self._refused:
            self.app.notify(prose(outcome[0]).plain, severity="error", markup=False)


def _heading(section: str) -> list[Choice]:
    title = Content.styled(tr(f"preferences.section_{section}"), "bold $primary")
    return [Choice(BLANK), Choice(title)]


def _hint(name: str) -> Content:
    return Content.styled(tr(f"preferences.{name}_hint"), "italic $muted")


def _short(place: str) -> str:
    return masked(place) if "://" in place else Path(place).name or place


def _switch(on: bool) -> Content:
    if on:
        return Content.styled(f"● {tr('preferences.on')}", "$success")
    return Content.styled(f"□ {tr('preferences.off')}", "$muted")


def _values(name: str, choices: Choices) -> list[object]:
    listed = {
        "engine": choices.engines,
        "voice": ("", *choices.voices),
        "microphone": ("", *choices.microphones),
        "speaker": ("", *choices.speakers),
        "theme": tuple(theme_names()),
        "speed": _SPEEDS,
        "volume": _VOLUMES,
    }
    return list(listed.get(name, _literals(name)))


@cache
def _literals(name: str) -> tuple[str, ...]:
    return get_args(get_type_hints(Settings)[name])


def _label(name: str, value: object) -> str:
    if value == "":
        return tr("preferences.automatic")
    if name == "cmd_mode":
        return tr(f"preferences.cmd_mode_{value}")
    if _literals(name):
        return language_name(str(value)) if value in LANGUAGES else tr(f"preferences.value_{value}")
    return f"{value}×" if name in ("speed", "volume") else str(value)

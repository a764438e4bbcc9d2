"""The settings that can change while running. Each is applied and saved as soon as it is set."""

from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select, Static

from sonia_tui.app.port import Choices, SessionPort
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.controls import ChangeSettings
from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.app.tui.theme_files import theme_names
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.commands import ActivateSkills, PreviewVoice
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import phrase, prose

SECTIONS = {
    "interface": ("locale", "theme"),
    "speech": ("voice", "speed", "language"),
    "sound": ("microphone", "speaker", "listen_mode", "aec"),
    "mind": ("engine", "model", "llm_model", "llm_base_url", "system_prompt", "llm_via_pi"),
    "actions": ("cmd_mode",),
}
_TYPED = ("model", "llm_model", "llm_base_url")
_SPEEDS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0)


class SettingsScreen(Dialog):
    AUTO_FOCUS = None

    def __init__(self, session: SessionPort, change: ChangeSettings) -> None:
        super().__init__()
        self._session = session
        self._change = change
        self._choices: Choices | None = None
        self._active_skills: frozenset[str] = frozenset()
        self._asked: dict[str, object] = {}  # the last value of each field, applied or on its way

    def compose(self) -> ComposeResult:
        fields = VerticalScroll(*self._fields(), can_focus=False)
        hint = tr("preferences.hint") if self._choices else tr("preferences.looking")
        yield self.card(tr("keys.settings"), fields, Static(prose(hint, "$muted"), id="outcome"))

    def on_mount(self) -> None:
        self._fill("locale")

    def on_key(self, event: events.Key) -> None:
        """Up and down go from field to field, except within an open list."""
        if event.key in ("up", "down") and isinstance(self.focused, Select | Input | Button):
            event.stop()
            (self.focus_previous if event.key == "up" else self.focus_next)()

    def on_select_changed(self, event: Select.Changed) -> None:
        if (skill := event.select.name) is None:
            self._set(str(event.select.id), event.value)
        elif (skill in self._active_skills) != event.value:
            self._active_skills ^= {skill}
            self._session.send(ActivateSkills(self._active_skills))

    def on_input_submitted(self, event: Input.Submitted | Input.Blurred) -> None:
        self._set(str(event.input.id), event.value.strip())

    on_input_blurred = on_input_submitted

    def on_button_pressed(self) -> None:
        self._session.send(PreviewVoice())

    def action_close(self) -> None:
        if isinstance(field := self.focused, Input):
            self._set(str(field.id), field.value.strip())
        super().action_close()

    def _set(self, name: str, value: object) -> None:
        if value != self._asked[name]:
            self._asked[name] = value
            self.app.run_worker(self._apply(name, value))  # the app's, so it outlives the dialog

    async def _apply(self, name: str, value: object) -> None:
        try:
            await self._change({name: value})
        except SoniaError as error:
            self._refuse(name, error)
            return
        if not self.is_active:
            return
        if name in ("locale", "engine"):  # the labels or the voices are different ones now
            self._fill(name)
        else:
            self._say(
                prose(f"✓ {tr('preferences.saved')}: {tr(f'preferences.{name}')}", "$success")
            )

    def _refuse(self, name: str, error: SoniaError) -> None:
        message = prose(str(error), "$error")
        if not self.is_active:
            self.app.notify(message.plain, severity="error", markup=False)
            return
        self._say(message)
        if isinstance(field := self.query_one(f"#{name}"), Select):
            field.value = self._asked[name] = getattr(self._session.settings, name)

    def _say(self, outcome: Content) -> None:
        self.query_one("#outcome", Static).update(outcome)

    @work(exclusive=True)
    async def _fill(self, focus: str) -> None:
        trouble = None
        try:
            self._choices = await in_background(self._session.choices)
        except SoniaError as error:  # the other settings may be the way to mend it
            self._choices, trouble = Choices((), (), (), (), {}), error
        await self.recompose()
        self.query_one(f"#{focus}").focus()
        if trouble:
            self._say(prose(str(trouble), "$error"))

    def _fields(self) -> Iterator[Widget]:
        if self._choices is None:
            return
        for section, names in SECTIONS.items():
            yield _heading(section)
            for name in names:
                yield _field(tr(f"preferences.{name}"), *self._controls(name, self._choices))
        yield _heading("skills")
        skills = self._choices.skills
        self._active_skills = frozenset(skill for skill, active in skills.items() if active)
        for skill, active in skills.items():
            options = [(_label("skills", option), option) for option in (True, False)]
            switch = Select(options, value=active, allow_blank=False, name=skill, compact=True)
            yield _field(skill, switch)
        if not skills:
            yield Static(prose(f"  {tr('preferences.no_skills')}", "$muted"))

    def _controls(self, name: str, choices: Choices) -> Iterator[Widget]:
        value = self._asked[name] = getattr(self._session.settings, name)
        if name in _TYPED:
            yield Prompt(value, id=name, placeholder=tr(f"preferences.{name}_hint"))
            return
        values = _values(name, choices)
        values += [] if value in values else [value]
        options = [(_label(name, option), option) for option in values]
        yield Select(options, value=value, allow_blank=False, id=name, compact=True)
        if name == "voice":
            yield Button(Content(f"▶ {tr('preferences.preview')}"), id="preview", compact=True)


def _heading(section: str) -> Label:
    return Label(Content(tr(f"preferences.section_{section}")), classes="heading")


def _field(label: str, *controls: Widget) -> Horizontal:
    return Horizontal(Label(phrase(label)), *controls, classes="field")


def _values(name: str, choices: Choices) -> list[Any]:
    listed = {
        "engine": choices.engines,
        "voice": ("", *choices.voices),
        "microphone": ("", *choices.microphones),
        "speaker": ("", *choices.speakers),
        "theme": tuple(theme_names()),
        "speed": _SPEEDS,
    }
    return list(listed.get(name, _literals(name) or (True, False)))


def _literals(name: str) -> tuple[str, ...]:
    return get_args(get_type_hints(Settings)[name])


def _label(name: str, value: object) -> Content:
    if isinstance(value, bool):
        return Content(tr("preferences.on") if value else tr("preferences.off"))
    if value == "":
        return Content(tr("preferences.automatic"))
    if name == "cmd_mode":
        return Content(tr(f"preferences.cmd_mode_{value}"))
    if _literals(name):
        return Content(tr(f"preferences.value_{value}"))
    return phrase(f"{value}×" if name == "speed" else str(value))

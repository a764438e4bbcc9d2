"""The user's `<name>/SKILL.md` folders, and which of them the model may see."""

import os
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.config.system.sieve import Sieve, text_in, texts_under
from sonia_tui.config.system.storage import StoredFile
from sonia_tui.tools.blotting.secrets import blotted
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, ToolSpec, Trait, Turn
from sonia_tui.tools.defining import acting, listed
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.skills.files import skill_files
from sonia_tui.tools.words import words_of

DESCRIPTION_CHARACTERS = 400
# A longer result would lose its middle on the way to the model.
PAGE_CHARACTERS = limits.TOOL_OUTPUT_CHARACTERS_SHOWN * 3 // 4
_OVERVIEW_CHARACTERS = 2000
_MOST_NAMED = 10

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_DESCRIPTION = re.compile(
    r"""^["']?description["']?[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:|#).*)*)""",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_FOR_MODELS = re.compile(
    r"""(?im)^[ \t]*["']?disable[-_]model[-_]invocation["']?[ \t]*:[ \t]*["']?(true|yes|on)\b"""
)

READ_SKILL = "read_skill"
_LIST = ToolSpec("list_skills", "List the active skills.", {"type": "object", "properties": {}})
_READ = ToolSpec(
    READ_SKILL,
    "Read the instructions of an active skill.",
    {
        "type": "object",
        "properties": {"name": {"type": "string"}, "page": {"type": "integer", "minimum": 1}},
        "required": ["name"],
    },
)


@dataclass(frozen=True)
class Skill:
    file: Path
    description: str
    is_offered: bool = True  # to the model. Otherwise the user has to name it


@dataclass(frozen=True)
class Choice:
    """A skill in neither set is offered to the model, and asks before its first script."""

    on: frozenset[str] = frozenset()
    off: frozenset[str] | None = frozenset()  # None for all the others, as older files mean

    def offers(self, name: str) -> bool:
        return name in self.on or (self.off is not None and name not in self.off)


class Skills(ToolProvider):
    tier = Tier.ESSENTIAL
    priority = 5

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        settings = context.settings
        self._folder = settings.skills_dir
        self._file = StoredFile(
            settings.data_dir / "skills.json", 1, self._warn, writable=settings.chat_persist
        )
        self._skills: dict[str, Skill] = {}
        self._choice = Choice()
        self._persists = settings.chat_persist

    def summary(self, language: Language) -> str:
        names = list(self._active())
        if len(names) > _MOST_NAMED:
            return tr_in(language, "skills.summary_of_many", count=len(names))
        return tr_in(language, "skills.summary", names=listed(names, language)) if names else ""

    def start(self) -> None:
        stored = self._file.load(_choice_in, _usable)
        # A damaged choice must not bring back the skills that it switched off.
        is_damaged = any(self._file.path.parent.glob("skills.json*"))
        self._choice = stored or (Choice(off=None) if is_damaged else Choice())
        self._scan()

    def reconfigure(self, settings: Settings) -> None:
        if settings.skills_dir != self._folder:
            self._folder = settings.skills_dir
            self._scan()

    def states(self) -> Mapping[str, bool]:
        return {name: self._choice.offers(name) for name in self._skills}

    def activate(self, names: Iterable[str]) -> None:
        """Make exactly these active. Only one that was off counts as switched on by it.

        The choice for skills that are away just now is kept.
        """
        wanted = set(names)
        if unknown := wanted - self._skills.keys():
            raise SoniaError(tr("skills.unknown", name=min(unknown)))
        choice, unwanted = self._latest(), self._skills.keys() - wanted
        on = (choice.on - unwanted) | {name for name in wanted if not choice.offers(name)}
        self._keep(Choice(on, None if choice.off is None else (choice.off - wanted) | unwanted))

    def switch_on(self, name: str) -> None:
        choice = self._latest()
        try:
            self._keep(Choice(choice.on | {name}, choice.off and choice.off - {name}))
        except SoniaError as error:  # the yes still holds for this run
            self._warn(str(error))

    def awaiting_yes(self, paths: Iterable[Path]) -> str | None:
        """The skill that any of these is in, if the user has not switched it on."""
        owners = {
            Path(os.path.realpath(skill.file.parent)): name for name, skill in self._skills.items()
        }
        for path in map(Path, map(os.path.realpath, paths)) if owners else ():
            owner = next((owners[each] for each in (path, *path.parents) if each in owners), None)
            if owner and owner not in self._choice.on:
                return owner
        return None

    def skills(self) -> Mapping[str, str]:
        return {name: skill.description for name, skill in self._active().items()}

    def active_folders(self) -> list[Path]:
        return [skill.file.parent for skill in self._active().values()]

    def overview(self) -> str:
        """For the prompt of a model that cannot be told of them turn by turn: as many as fit."""
        if not self._active():
            return ""
        advice = "When a request fits one of these skills, call read_skill and follow what it says:"
        fitting = f"{self._listing()}\n"[:_OVERVIEW_CHARACTERS].rpartition("\n")[0]
        return f"{advice}\n{fitting}"

    def tools(self) -> list[Tool]:
        if self._folder is None:
            return []
        listing = Tool(_LIST, acting(self._list), risk="read", traits=Trait.UNGATED)
        reading = Tool(_READ, lambda given, turn: Action(partial(self._read, given, turn)))
        return [listing, replace(reading, risk="read", traits=Trait.UNGATED | Trait.OPEN_ENDED)]

    def _latest(self) -> Choice:
        """The user may have edited the file."""
        return (self._persists and self._file.load(_choice_in, _usable)) or self._choice

    def _keep(self, choice: Choice) -> None:
        self._choice = choice
        off = {} if choice.off is None else {"off": sorted(choice.off)}
        self._file.save({"active": sorted(choice.on), **off})

    def _active(self, words: str = "") -> dict[str, Skill]:
        states, said = self.states(), f" {' '.join(words_of(words))} "
        return {
            name: skill
            for name, skill in self._skills.items()
            if states.get(name) and (skill.is_offered or f" {' '.join(words_of(name))} " in said)
        }

    def _listing(self) -> str:
        return "\n".join(f"- {name}: {skill.description}" for name, skill in self._active().items())

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        return ToolResult(True, self._listing() or tr_in(language, "skills.none"))

    def _read(self, arguments: Arguments, turn: Turn) -> ToolResult:
        name, page = arguments["name"], int(arguments.get("page", 1))
        active = self._active(turn.words)
        by_sound = {_as_spoken(known): skill for known, skill in active.items()}
        skill = active.get(name) or by_sound.get(_as_spoken(name))
        if skill is None:
            return ToolResult(False, tr_in(turn.language, "skills.not_active", name=name))
        try:
            text = _text_of(skill.file).replace("{baseDir}", str(skill.file.parent))
        except SoniaError as error:
            return ToolResult(False, str(error))
        text = blotted(text, self.context.settings)  # whole, since a page may end inside a secret
        start, end = (page - 1) * PAGE_CHARACTERS, page * PAGE_CHARACTERS
        heading = f"Its files are in {skill.file.parent}. Run each script alone, by its full path."
        more = f"\n[Continues on page {page + 1}.]" if end < len(text) else ""
        return ToolResult(True, f"{heading}\n\n{text[start:end]}{more}")

    def _scan(self) -> None:
        skills: dict[str, Skill] = {}
        root = self._folder.expanduser().absolute() if self._folder else None
        for file in skill_files(root, self._warn) if root else ():
            name = file.parent.name
            if name in skills and root:
                name = str(file.parent.relative_to(root))
            try:
                text = _text_of(file)
                skills[name] = Skill(file, _description(text), not _is_for_the_user_alone(text))
            except SoniaError as error:
                self._warn(str(error))
        self._skills = skills

    def _warn(self, text: str) -> None:
        self.context.emit(Notice("warning", text))


def _choice_in(fields: Any) -> Choice:
    off = frozenset(fields["off"]) if "off" in fields else None
    return Choice(frozenset(fields["active"]), off)


def _usable(document: Any, sieve: Sieve) -> dict[str, list[str]]:
    """A bad entry may have named a skill that is off, and then only the active are offered."""
    fields = texts_under("active", document, sieve)
    if isinstance(document, dict) and "off" in document:
        if not isinstance(document["off"], list):
            sieve.leave_out("off", document["off"])
        elif (off := sieve.each(document["off"], text_in, within="off")) == document["off"]:
            fields["off"] = off
    return fields


def _text_of(file: Path) -> str:
    try:
        if not file.is_file() or file.stat().st_size > limits.SKILL_BYTES:
            raise SoniaError(tr("skills.too_large", path=file, size=limits.SKILL_BYTES // 1000))
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise SoniaError(tr("skills.not_utf8", path=file)) from error
    except OSError as error:
        raise SoniaError(tr("skills.cannot_read", path=file, cause=error.strerror)) from error
    if not text.strip():
        raise SoniaError(tr("skills.empty", path=file))
    return text


def _description(text: str) -> str:
    """From the front matter, or else the first line of prose.

    Not read as YAML, which refuses the common `description: Use when: ...`.
    """
    front = _FRONT_MATTER.match(text)
    if front and (entry := _DESCRIPTION.search(textwrap.dedent(front[1]))):
        description = re.sub(r"^[|>][-+\d]*\s", "", entry[1].strip() + "\n").strip()
        if quoted := re.fullmatch(r"""(["'])(.*)\1(\s+#.*)?""", description, re.DOTALL):
            description = quoted[2].replace("''" if quoted[1] == "'" else '\\"', quoted[1])
    else:
        lines = text[front.end() if front else 0 :].splitlines()
        description = next((line for line in lines if re.match(r"\s*\w", line)), "")
    description = unicodedata.normalize("NFC", description)
    return inert(" ".join(description.split())[:DESCRIPTION_CHARACTERS])


def _is_for_the_user_alone(text: str) -> bool:
    front = _FRONT_MATTER.match(text)
    return bool(front and _NOT_FOR_MODELS.search(front[1]))


def _as_spoken(name: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFC", name)).casefold()

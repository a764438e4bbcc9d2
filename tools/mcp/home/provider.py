"""Reads requests for the home from the user's own words, with no model."""

from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import (
    Action,
    Arguments,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    Trait,
    Turn,
)
from sonia_tui.tools.defining import brief, done, failed, listed, read_tool, tool
from sonia_tui.tools.mcp.home.acting import action_for
from sonia_tui.tools.mcp.home.changes import Change, renewed
from sonia_tui.tools.mcp.home.clauses import Unreadable
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.house import House, HouseKeeper
from sonia_tui.tools.mcp.home.inquiry import Inquiry
from sonia_tui.tools.mcp.home.reading import Doubt, HomeReader, Meaning, Order, hindrance_in
from sonia_tui.tools.mcp.home.wording import MOST_NAMED, Wording, named_in
from sonia_tui.tools.mcp.outcomes import refusal
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.reader import Reader, Reading
from sonia_tui.tools.reading import wording as loose

READ_HOME, CHANGE_HOME = "read_home", "change_home"
_ROWS: Arguments = {"type": "array", "items": {"type": "object"}}
_TEXT: Arguments = {"type": "string"}


class Home(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 9  # "the temperature in the bedroom" is no town's
    _earlier: Sequence[Device] = ()  # those of its last call

    @property
    def house(self) -> House | None:
        return self.context.providers.find(HouseKeeper).house()

    @property
    def is_on(self) -> bool:
        return self.house is not None

    def tools(self) -> Sequence[Tool]:
        if not self.house:
            return ()
        fields = {"devices": _ROWS, "about": _TEXT, "only": _TEXT}
        own = [
            read_tool(READ_HOME, "Tell the state of devices.", self._read, ["devices"], **fields),
            tool(CHANGE_HOME, "Change devices.", self._change, ["changes"], changes=_ROWS),
        ]
        return [replace(each, offered=False, traits=Trait.USERS_OWN | Trait.CHORE) for each in own]

    def warm_up(self) -> None:
        if house := self.house:
            house.renew(waits=False)

    def catch_up(self, words: str, language: Language) -> None:
        if house := self.house:
            parts = {mark.part for mark in HomeReader(house.devices).marks(words, language)}
            house.renew(waits="elsewhere" not in parts)  # a timer does not wait for the house

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        meaning = self.meaning(words, language)
        return [call_for(meaning)] if isinstance(meaning, Order | Inquiry) else []

    def open_reader(self) -> Reader:
        return _Answers(self)

    def stand_in(self, subject: str, words: str) -> str | None:
        if subject != "home" or not (house := self.house):
            return None
        return "home.unclear" if house.devices else "home.no_devices"

    def second_look(self, request: Request) -> Request | None:
        """Words that were cut in two, or guessed at, may hold more than what was read of them."""
        if not self.house:
            return None
        names = {call.name for call in (*request.calls, *request.waiting)}
        is_others = bool(names - {CHANGE_HOME, READ_HOME} or request.rest)
        if CHANGE_HOME in names and is_others:
            key = self._hindrance_beside(request)
            return self._doubting(request, Doubt(key), request.language) if key else None
        if is_others and not request.left_over:
            return None
        readings = [(self.meaning(request.words, x), x) for x in starting_with(request.language)]
        for meaning, language in readings:
            if isinstance(meaning, Order) and CHANGE_HOME in names:  # one approval for all of it
                return replace(request, calls=(call_for(meaning),), waiting=(), reply="")
            if isinstance(meaning, Doubt):
                return self._doubting(request, meaning, language)
        if CHANGE_HOME in names and (key := self._hindrance_beside(request)):
            return self._doubting(request, Doubt(key), request.language)
        return None

    def forget(self) -> None:
        self._earlier = ()

    def meaning(self, words: str, language: Language, answer: str = "") -> Meaning | None:
        if not (house := self.house) or not house.devices:
            return None
        earlier = self._earlier if self.context.topic.is_about(self) else ()
        return HomeReader(house.devices, earlier).meaning(words, language, answer)

    def described(self, changes: Sequence[Change], language: Language) -> str:
        return Wording(self.house.devices if self.house else (), language).doing(changes)

    def _hindrance_beside(self, request: Request) -> str:
        """A time may be that of a timer in the same words, unless the change is to follow it."""
        marks = HomeReader(self.house.devices if self.house else ()).marks(
            request.words, request.language
        )
        is_timed = any(mark.part == "elsewhere" for mark in marks)
        if is_timed and any(mark.part == "sequel" for mark in marks):
            return "not_now"
        return hindrance_in([mark for mark in marks if not (is_timed and mark.part == "time")])

    def _doubting(self, request: Request, doubt: Doubt, language: Language) -> Request:
        blank = Request("tool", language, request.words, 1.0, is_open=not doubt.is_a_refusal)
        names = Wording(self.house.devices if self.house else (), language).names(doubt.choices)
        if doubt.offer:
            unread = tr_in(language, "asking.left_over", words=brief(doubt.words))
            whether = tr_in(
                language, "asking.whether", action=self.described(doubt.offer, language)
            )
            waiting = (call_for(Order(doubt.offer)),)
            return replace(
                blank, reply=f"{unread} {whether}" if doubt.words else whether, waiting=waiting
            )
        if doubt.key == "which":
            key = "home.which" if len(names) <= MOST_NAMED else "home.which_of_many"
            choices = tr_in(language, "home.or", first=", ".join(names[:-1]), last=names[-1])
            reply = tr_in(language, key, names=choices, count=len(names))
            waiting = (ToolCall(CHANGE_HOME, {"changes": []}),)
            return replace(blank, reply=reply, waiting=waiting, missing="device", is_open=False)
        fields = {"words": brief(doubt.words), "name": listed(names or [""], language)}
        return replace(blank, reply=tr_in(language, f"home.{doubt.key}", **fields))

    def _read(self, arguments: Arguments, language: Language) -> ToolResult:
        house = self.house
        if not house or (now := house.look()) is None:
            return failed(tr_in(language, "mcp.no_answer", server=house.server if house else ""))
        wanted = [_device(row) for row in arguments["devices"]]
        if not (devices := [each for each in now if each in wanted]):
            return failed(tr_in(language, "home.none_such"))
        inquiry = Inquiry(devices, arguments.get("about", ""), arguments.get("only", ""))
        self._earlier = named_in(inquiry)[:MOST_NAMED]
        return done(Wording(now, language).answer(inquiry))

    def _change(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        house, language = self.house, turn.language
        policy = self.context.settings.mcp_write_policy
        if policy == "deny":
            return refusal(tr_in(language, "mcp.denied"))
        if not house or (devices := house.look()) is None:
            return refusal(tr_in(language, "mcp.down", server=house.server if house else ""))
        now, changes = {each: each for each in devices}, changes_in(arguments)
        for gone in (each.device for each in changes if each.device not in now):
            return refusal(tr_in(language, "home.not_found", words=brief(gone.name)))
        self._earlier = [each.device for each in changes]
        try:
            changes = [renewed(each, now[each.device]) for each in changes]
        except Unreadable as error:
            return refusal(tr_in(language, f"home.{error.key}"))
        return action_for(house, changes, language, policy == "confirm" or turn.is_guess)


class _Answers(Reader):
    """Reads the answer to "which one?"."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.context)
        self._home = home

    def amend(self, call: ToolCall, words: loose.Wording, before: loose.Wording) -> Reading | None:
        if call.arguments.get("changes") != []:
            return None
        meaning = self._home.meaning(before.said.text, before.language, words.said.text)
        return Reading([call_for(meaning)]) if isinstance(meaning, Order) else None

    def accounted(self, found: Reading, intent: str, words: loose.Wording) -> Reading:
        return replace(found, by=self.name)  # an order has no word left over

    def described(self, call: ToolCall, language: Language) -> str:
        if call.name != CHANGE_HOME:
            return super().described(call, language)
        return self._home.described(changes_in(call.arguments), language)


def call_for(meaning: Order | Inquiry) -> ToolCall:
    if isinstance(meaning, Inquiry):
        texts = {"about": meaning.about, "only": meaning.only}
        arguments = {"devices": [_row(each) for each in meaning.devices], **_given(texts)}
        return ToolCall(READ_HOME, arguments, is_instant=True)
    rows = [
        _given({"do": each.deed, "level": each.level, "by": each.step or None, **_row(each.device)})
        for each in meaning.changes
    ]
    return ToolCall(CHANGE_HOME, {"changes": rows}, is_instant=True)


def changes_in(arguments: Arguments) -> list[Change]:
    rows = arguments["changes"]
    return [Change(_device(row), row["do"], row.get("level"), row.get("by", 0)) for row in rows]


def _row(device: Device) -> Arguments:
    names = {"name": ", ".join(device.names), "area": ", ".join(device.rooms)}
    return _given({**names, "domain": device.domain, "class": device.device_class})


def _device(row: Arguments) -> Device:
    names, rooms = (tuple(filter(None, row.get(key, "").split(", "))) for key in ("name", "area"))
    return Device(names, row["domain"], rooms, row.get("class", ""))


def _given(fields: Arguments) -> Arguments:
    return {key: value for key, value in fields.items() if value not in (None, "")}

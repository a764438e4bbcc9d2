"""A question with several parts: "the branch and the last commit", "read calc.py and main.c"."""

import re

from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.shell.desk.naming import Named, named_in
from sonia_tui.tools.shell.desk.requests import FILE_NAME, Wanted, wanted
from sonia_tui.tools.shell.desk.said import Said

_MOST_PARTS = 6
_OF_ONE_SENTENCE = ("ask_file", "quote_error")
_SUBJECTS = ("kind", "part", "path", "paths")


def calls_for_parts(said: Said, whole: ToolCall) -> list[ToolCall]:
    """`whole` is what all the words were read as. It stands unless the parts add to it."""
    if whole.name in _OF_ONE_SENTENCE:
        return [whole]
    calls: list[ToolCall] = []
    is_in_a_remark = False  # "I just committed the docs and the readme, what branch am I on"
    for part in _parts_of(said):
        if _goes_on_from(calls[-1], part) if calls else is_in_a_remark and not part.has("asking"):
            continue
        call = (calls and _with_another_name(calls[-1], part)) or _by_itself(part)
        is_in_a_remark |= not part.has("noun_phrase")
        if call and _subject(call) not in map(_subject, calls):
            calls.append(call)
    return calls if calls[1:] and whole.name in (call.name for call in calls) else [whole]


def wanted_by_parts(said: Said) -> Wanted | None:
    """Words with no verb, too many to be read whole, are a question if every part is one."""
    found = [wanted(part, False) for part in _parts_of(said)]
    return found[0] if all(found) and any(each and each.is_certain for each in found) else None


def _parts_of(said: Said) -> list[Said]:
    joint = rf"(?i),?\s+(?:{said.grammar['joints']})\s+"
    parts = re.split(rf"{joint}|,\s+", said.words) if re.search(joint, said.words) else []
    return [] if parts[_MOST_PARTS:] else [Said(each, said.language) for each in parts]


def _goes_on_from(before: ToolCall, part: Said) -> bool:
    is_of_a_commit = before.name == "show_commits" and part.has("commit_files")
    return part.has("leaning") or (is_of_a_commit and not part.has("git"))


def _with_another_name(before: ToolCall, part: Said) -> ToolCall | None:
    named = named_in(part) or named_in(_asked(part, "bare_name"))
    if not named and FILE_NAME.fullmatch(name := part.words.rstrip(".?! ")):
        named = Named([name], True, "")  # so that she says that it is missing
    if not named or Said(named.rest, part.language).value("other_word"):
        return None
    if "path" in before.arguments:
        return ToolCall(before.name, {**before.arguments, "path": named.paths[0]})
    if "paths" in before.arguments and named.is_a_folder == (before.name == "show_folder"):
        return ToolCall(before.name, {**before.arguments, "paths": named.paths})
    return None


def _by_itself(part: Said) -> ToolCall | None:
    found = wanted(part, False)
    if not found and part.has("noun_phrase"):
        found = wanted(_asked(part, "bare_noun"), False)
        if found and "paths" in found.call.arguments and not found.is_certain:
            return None  # "which commit added the report and tests"
    return found.call if found and found.call.name not in _OF_ONE_SENTENCE else None


def _asked(part: Said, form: str) -> Said:
    return Said(part.grammar[form].format(part.words), part.language)


def _subject(call: ToolCall) -> list[object]:
    return [call.name, *map(call.arguments.get, _SUBJECTS)]

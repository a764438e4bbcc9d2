"""Words that lean on the desk's last call: "read it", "the usage one", "and the one before?"."""

from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.shell.desk.naming import named_in
from sonia_tui.tools.shell.desk.said import Said


def with_its_file(said: Said, last: ToolCall) -> Said:
    """The same words, with the file or folder that they point at spelt out."""
    if last.name == "show_folder" and (folder := said.value("and_in")):
        return Said(f"ls {folder}", said.language)
    if last.name == "show_folder":
        name = said.value("one_of_them")
        return Said(said.line.replace(name, f"{name} file", 1), said.language) if name else said
    path, *others = last.arguments.get("paths") or [last.arguments.get("path")]
    if not path or others or not said.has("that_file") or named_in(said):
        return said
    return Said(f"{said.words} `{path}`", said.language)


def more_of_git(said: Said, last: ToolCall) -> ToolCall | None:
    if last.name == "show_changes" and last.arguments.get("part") == "staged":
        return ToolCall(last.name, {"part": "unstaged"}) if said.has("the_others") else None
    if last.name != "show_commits":
        return None
    if said.has("one_before"):
        skipped = last.arguments.get("skipped", 0) + last.arguments.get("count", 1)
        changes = {"skipped": skipped, "count": said.number("count_before") or 1, "asked": ""}
    elif said.has("of_that_commit"):
        changes = {"asked": said.line}
    else:
        return None
    return ToolCall(last.name, {**last.arguments, **changes})

"""The string tables, checked against each other and against the source."""

import ast
import re
from collections import defaultdict
from functools import cache
from string import Formatter

from sonia_tui.config.languages import LANGUAGES, data_files
from sonia_tui.config.settings import SECRETS, Settings
from sonia_tui.config.strings import strings_of
from tests.support.outside import PROJECT

STRINGS = defaultdict(dict)
for language in LANGUAGES:
    for area in data_files(language, "strings"):
        for name, text in strings_of(area, language).items():
            STRINGS[f"{area}.{name}"][language] = text
AREAS = {key.partition(".")[0] for key in STRINGS}
KEY_POSITIONS = {"tr": 0, "tr_in": 1}
FILE_ENDINGS = ("json", "jsonl", "toml", "conf", "log", "lock", "wav")


def placeholders(text):
    fields = (field for _, field, _, _ in Formatter().parse(text) if field is not None)
    return {re.split(r"[.\[]", field)[0] for field in fields}


@cache
def nodes():
    folders = ("app", "config", "engines", "themes", "tools", "widgets")
    paths = [path for folder in folders for path in (PROJECT / folder).rglob("*.py")]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def literals(tree):
    return {n.value for n in tree if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def calls():
    """Each literal key that is given to `tr` or `tr_in`, with the call's keywords."""
    for node in nodes():
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in KEY_POSITIONS:
            key = node.args[KEY_POSITIONS[node.func.id]]
            for branch in (key.body, key.orelse) if isinstance(key, ast.IfExp) else (key,):
                if isinstance(branch, ast.Constant):
                    yield branch.value, {keyword.arg for keyword in node.keywords}


def built_keys():
    """A pattern for each f-string that makes keys, such as f"plain.task_{state}"."""
    for node in nodes():
        if isinstance(node, ast.JoinedStr) and node.values:
            parts = [part.value if isinstance(part, ast.Constant) else None for part in node.values]
            if parts[0] and "." in parts[0] and parts[0].partition(".")[0] in AREAS:
                yield "".join(re.escape(part) if part else r"([\w-]+)" for part in parts)


def test_every_string_is_in_every_language():
    assert [
        key
        for key, texts in STRINGS.items()
        if set(texts) != set(LANGUAGES) or not all(texts.values())
    ] == []


def test_all_languages_have_the_same_placeholders():
    assert [
        key
        for key, texts in STRINGS.items()
        if any(placeholders(text) != placeholders(texts["en"]) for text in texts.values())
    ] == []


def test_every_key_in_the_source_exists():
    passed_around = {
        text
        for text in literals(nodes())
        if (shape := re.fullmatch(r"(\w+)\.([\w.]*[a-z0-9])", text))
        and shape[1] in AREAS
        and shape[2] not in FILE_ENDINGS
    }
    passed_around -= {"session.force_spinning_stop", "session.intra_op.allow_spinning"}  # ONNX's
    assert (passed_around | {key for key, _ in calls()}) - STRINGS.keys() == set()


def test_every_call_fills_its_placeholders():
    assert [
        key
        for key, keywords in calls()
        if key in STRINGS and None not in keywords and placeholders(STRINGS[key]["en"]) - keywords
    ] == []


def test_no_string_is_unused():
    """A built key counts as used if the part that varies is a word somewhere in the source."""
    texts = literals(nodes())
    words = texts | {node.id for node in nodes() if isinstance(node, ast.Name)}
    patterns = set(built_keys())
    stems = tuple(text for text in texts if re.fullmatch(r"[a-z]+_", text))  # f"with_{key}"

    def is_word(part):
        return any(part.removeprefix(stem) in words for stem in ("", *stems))

    def is_built(key):
        matches = (re.fullmatch(pattern, key) for pattern in patterns)
        return any(match and all(map(is_word, match.groups())) for match in matches)

    of_any_ability = (".summary", ".off", ".service")  # after its name
    unused = (key for key in STRINGS if key not in texts and not is_built(key))
    unused = [key for key in unused if not key.endswith(of_any_ability)]
    # These are found by the name of a tool, or of what a reading lacks.
    by_name = (re.fullmatch(r"\w+\.(?:doing|asking)\.(?:all_)?(\w+)", key) for key in unused)
    assert [
        key for key, name in zip(unused, by_name, strict=True) if not (name and name[1] in texts)
    ] == []


def test_every_flag_has_its_help():
    explained = {key.partition(".")[2] for key in STRINGS if key.startswith("setting_help.")}
    assert explained == vars(Settings()).keys() - set(SECRETS)

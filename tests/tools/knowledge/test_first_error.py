"""Against what the real programs print."""

import shutil
import subprocess
import sys

import pytest

from sonia_tui.tools.knowledge.first_error import first_error
from sonia_tui.tools.knowledge.given_text import answer_from, document_of, told_failure
from sonia_tui.tools.provider.host import Host

PYTEST = f"{sys.executable} -m pytest -p no:cacheprovider"
C = "int f(void) { int unused; return 0; }\nint main(void) {\n  return count;\n}\n"
TEST = "def test_a():\n    print('error: a red herring')\n    assert 1 + 1 == 3\n"
CARGO = {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'}
CASES = [
    ("make", {"Makefile": "a:\n\tcc -Wall a.c\n", "a.c": C}, "a.c", 3, "count"),
    ("clang -Wall -fcolor-diagnostics a.c", {"a.c": C}, "a.c", 3, "undeclared identifier"),
    ("gcc a.c", {"a.c": "int f(); int main() { return f(); }"}, "a.c", None, "undefined ref"),
    ("make", {"Makefile": "a:\n  true\n"}, "Makefile", 2, "missing separator"),
    ("make b", {"Makefile": "a:\n"}, "", None, "No rule to make target"),
    ("make", {"Makefile": "a:\n\tnosuchprogram\n"}, "", None, "nosuchprogram"),
    (PYTEST, {"test_a.py": TEST}, "test_a.py", 3, "assert (1 + 1) == 3"),
    (f"{PYTEST} --tb=short", {"test_a.py": TEST}, "test_a.py", 3, "assert (1 + 1) == 3"),
    (PYTEST, {"test_a.py": "\nimport zz\n"}, "test_a.py", 2, "No module named 'zz'"),
    (PYTEST, {"test_a.py": "\ndef f(:\n"}, "test_a.py", 2, "SyntaxError"),
    (f"{sys.executable} a.py", {"a.py": "import json\njson.loads('')"}, "a.py", 2, "Expecting"),
    (f"{sys.executable} a.py", {"a.py": "\n\nif\n"}, "a.py", 3, "SyntaxError"),
    (
        "cargo check --offline", {**CARGO, "src/main.rs": 'fn main() {\nlet a: i32 = "a";\n}'},
        "src/main.rs", 2, "mismatched types",
    ),
    ("node a.js", {"a.js": "\nnull.x\n"}, "a.js", 2, "TypeError: Cannot read"),
    ("node a.js", {"a.js": "\nrequire('zz')\n"}, "a.js", 2, "Cannot find module 'zz'"),
    ("npm run --no-update-notifier b", {"package.json": "{}"}, "", None, "Missing script"),
]  # fmt: skip


@pytest.mark.parametrize(("command", "files", "file", "line", "words"), CASES)
def test_the_first_error_of_a_real_program(tmp_path, command, files, file, line, words):
    if not shutil.which(program := command.split()[0]):
        pytest.skip(f"{program} is not installed")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    ran = subprocess.run(
        command.split(), cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if "rustup" in ran.stdout:
        pytest.skip("Rust has no toolchain in this home folder")
    found = first_error(ran.stdout)
    assert (found.file.removeprefix(f"{tmp_path}/"), found.line) == (file, line)
    assert words in found.message


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("a.ts(1,5): error TS2322: Not a number.", "in a.ts, line 1: Not a number."),
        ("\x1b[96ma.ts\x1b[0m:1:5 - error TS2322: Not a number.", "in a.ts, line 1: Not a number."),
        ("thread 'main' (7) panicked at src/a.rs:4:12:\nboom", "in src/a.rs, line 4: boom."),
        ("fatal: not a git repository", "is: fatal: not a git repository."),
    ],
)
def test_it_is_said_with_its_place(output, words):
    assert told_failure(first_error(output), "make", "en")[0].endswith(words)


@pytest.mark.parametrize(
    "output",
    ["", "a.c:3:6: warning: unused variable 'error'", "0 errors", "test_error.py . [100%]"],
)
def test_no_error_is_made_up(output):
    assert first_error(output) is None


def test_a_given_text_answers_only_what_it_says():
    text = "# Tally\n\nThe server listens on **port 8123**.\nIt is under the MIT licence.\n"
    document = document_of("README.md", text, is_prose=True)
    answer = answer_from(document, "Which port does the server listen on?", "en", Host())
    assert answer.words == answer.source.quote == "The server listens on port 8123."
    assert answer_from(document, "Which database does it use?", "en", Host()) is None

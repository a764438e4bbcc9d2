"""A small repository in the middle of a day's work, and a desktop with a clipboard."""

import os
import subprocess
from contextlib import contextmanager

README = """# Tally

Tally adds up receipts.
Install it with pip install tally.
The server listens on port 8123.
It is released under the MIT licence.
"""
CALC = "def add(a, b):\n    return a + b\n\n\ndef total(amounts):\n    return sum(amounts)\n"
ROUNDING = "\n\ndef round_cents(amount):\n    return round(amount, 2)\n"
TEST = """import sys
sys.path.insert(0, ".")
from calc import add


def test_add():
    assert add(1, 1) == 3
"""
START = {
    "README.md": README,
    "calc.py": CALC,
    "Makefile": "tally: main.c\n\tcc -o tally main.c\n",
    "main.c": "#include <stdio.h>\n\nint main(void) {\n    return count;\n}\n",
    "tests/test_calc.py": TEST,
    "docs/install.md": "Tally needs Python 3.11 or later.\n",
    "docs/usage.md": "Give it a folder of receipts.\n",
}


def git(folder, *arguments, author="Ada Example"):
    identity = ["-c", f"user.name={author}", "-c", "user.email=someone@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def build_tally(parent):
    folder = parent / "tally"

    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def commit(subject, author, files):
        write(files)
        git(folder, "add", ".")
        git(folder, "commit", "-m", subject, author=author)

    git(parent, "init", "-b", "main", "tally")
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/exclude").write_text("__pycache__\n.pytest_cache\n")
    commit("Start the project", "Ada Example", START)
    commit("Add the report command", "Ben Example", {"report.py": "receipts = []\n"})
    git(folder, "checkout", "-b", "fix-rounding")
    commit("Round totals to cents", "Ada Example", {"calc.py": CALC + ROUNDING})
    write({"report.py": "receipts = []\ncount = len(receipts)\nprint(sum(receipts) / count)\n"})
    git(folder, "add", "report.py")
    write({"calc.py": f"# Sums.\n{CALC}{ROUNDING}"})
    write({"notes.txt": "Ask Ben about the invoice format.\n"})
    return folder


@contextmanager
def own_display():
    """The value for DISPLAY. Its clipboard's programs end with it."""
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as number:
                yield f":{number.readline().strip()}"
        finally:
            server.terminate()

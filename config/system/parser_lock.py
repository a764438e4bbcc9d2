"""Before Python 3.11.8, `ast.parse` raises SystemError if two threads are in it (gh-106905).

Libraries call it unseen: NumPy for an array's header, and pydantic for a model's docstrings.
"""

import ast
import sys
import threading
from functools import wraps
from typing import Any


def lock_the_parser() -> None:
    if sys.version_info >= (3, 11, 8):
        return
    parse, lock = ast.parse, threading.RLock()

    @wraps(parse)
    def parse_alone(*arguments: Any, **options: Any) -> Any:
        with lock:
            return parse(*arguments, **options)

    ast.parse = parse_alone

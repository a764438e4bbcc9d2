"""Keeps glibc's allocator from growing all day."""

import ctypes

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """By default it makes eight heaps a core, and a model's run leaves 30 MB in each."""
    library = ctypes.CDLL(None)
    if hasattr(library, "mallopt"):  # macOS and musl have none
        library.mallopt(M_ARENA_MAX, 1)

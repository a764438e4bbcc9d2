"""The index's tables. Any method raises sqlite3.Error if they are damaged."""

import os
import sqlite3
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sonia_tui.tools.abilities.documents.faults import Fault
from sonia_tui.tools.abilities.documents.index.chunks import Chunk
from sonia_tui.tools.abilities.documents.index.location import VERSION

_SLICE = 100  # chunks that are copied while a search has to wait
_WORDS = """fts5(terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'")"""
_SETTINGS = "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = OFF"
_TABLES = f"""
BEGIN;
CREATE TABLE files (path BLOB PRIMARY KEY, stamp, title, name, fault, is_told);
CREATE INDEX untold ON files (fault) WHERE fault != '' AND NOT is_told;
CREATE TABLE chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, path, packed, terms);
CREATE INDEX chunks_of_a_file ON chunks (path);
CREATE VIRTUAL TABLE words USING {_WORDS};
CREATE TABLE state AS SELECT 0 AS removals;  -- since `words` was last made anew
PRAGMA user_version = {VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Extract:
    """What was made of one file."""

    title: str = ""
    name: str = ""
    chunks: Sequence[tuple[str, str]] = ()  # each packed, and its terms
    fault: Fault | None = None


@dataclass(frozen=True)
class Hit:
    path: str
    stamp: str
    title: str
    name: str
    packed: str
    terms: str

    @property
    def chunk(self) -> Chunk:
        try:
            return Chunk.unpacked(self.packed)
        except (ValueError, TypeError):
            raise sqlite3.DatabaseError from None


class Database:
    """For any thread. Its own searches see a change at once, and the disk does at `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._lock = connection, threading.RLock()
        self._purge: tuple[int, int] | None = (
            None  # the last chunk copied, and the removals it covers
        )
        try:
            connection.executescript(_SETTINGS)
            if not self._all("SELECT 1 FROM sqlite_master"):
                connection.executescript(_TABLES)
            if self._all("PRAGMA user_version") != [(VERSION,)]:
                raise sqlite3.DatabaseError
            self._all("DROP TABLE IF EXISTS fresh")
        except sqlite3.Error:
            connection.close()
            raise

    # Reading

    def stamps(self) -> dict[str, str]:
        return {
            os.fsdecode(path): stamp for path, stamp in self._all("SELECT path, stamp FROM files")
        }

    def size(self) -> int:
        """In chunks."""
        return int(self._all("SELECT count(*) FROM chunks")[0][0])

    def having(self, words: Sequence[Collection[str]], most: int) -> str:
        """The chunks with a term of each of `words`: their ids, with commas between them."""
        quoted = (['"' + term.replace('"', '""') + '"' for term in terms] for terms in words)
        match = " AND ".join(f"({' OR '.join(terms)})" for terms in quoted)
        rows = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
        return self._all(f"SELECT group_concat(rowid) FROM ({rows})", match, most)[0][0] or ""

    def hits(self, ids: Sequence[int]) -> list[Hit]:
        return self._hits(f"id IN ({','.join('?' * len(ids))})", *ids)

    def whole(self, path: str) -> list[Hit]:
        return self._hits("path = ?", os.fsencode(path))

    # Writing

    def put(self, path: str, stamp: str, extract: Extract) -> None:
        key = os.fsencode(path)
        with self._lock:
            told = self._all(
                "SELECT 1 FROM files WHERE path = ? AND fault = ? AND is_told", key, extract.fault
            )
            self.remove(path)
            row = (key, extract.title, extract.name, extract.fault or "", bool(told))
            self._all("INSERT INTO files VALUES (?, '', ?, ?, ?, ?)", *row)
        for packed, terms in extract.chunks:
            with self._lock:
                self._all("INSERT INTO chunks VALUES (NULL, ?, ?, ?)", key, packed, terms)
                self._all("INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)", terms)
        self._all("UPDATE files SET stamp = ? WHERE path = ?", stamp, key)  # only now is it whole

    def remove(self, path: str) -> None:
        key, chunks = os.fsencode(path), "FROM chunks WHERE path = ?"
        with self._lock:
            if self._all(f"SELECT 1 {chunks} LIMIT 1", key):
                self._all(
                    f"INSERT INTO words (words, rowid, terms) SELECT 'delete', id, terms {chunks}",
                    key,
                )
                self._all(f"DELETE {chunks}", key)
                self._all("UPDATE state SET removals = removals + 1")
            self._all("DELETE FROM files WHERE path = ?", key)

    def take_untold(self) -> dict[str, Fault]:
        """The faults of which the user has not been warned, by path."""
        untold = "WHERE fault != '' AND NOT is_told"
        with self._lock:
            if rows := self._all(f"SELECT path, fault FROM files {untold}"):
                self._all(f"UPDATE files SET is_told = 1 {untold}")
        return {os.fsdecode(path): fault for path, fault in rows}

    def purge(self) -> bool:
        """Does a slice of the work, and tells whether there was any.

        FTS5 only marks words as deleted, and not even a merge is sure to drop them. So its table
        is made anew, beside the one in use.
        """
        with self._lock:
            if not self._purge:
                if not (removals := self._all("SELECT removals FROM state")[0][0]):
                    return False
                self._all(f"CREATE VIRTUAL TABLE fresh USING {_WORDS}")
                self._purge = 0, removals
            last, removals = self._purge
            if ids := self._all(
                "SELECT id FROM chunks WHERE id > ? ORDER BY id LIMIT ?", last, _SLICE
            ):
                rows = "SELECT id, terms FROM chunks WHERE id > ? AND id <= ?"
                self._all(f"INSERT INTO fresh (rowid, terms) {rows}", last, ids[-1][0])
                self._purge = ids[-1][0], removals
                return True
            self._all("UPDATE state SET removals = removals - ?", removals)
            self._all("DROP TABLE words")
            self._all("ALTER TABLE fresh RENAME TO words")
            self._purge = None
            return False

    def commit(self) -> None:
        with self._lock:
            self._connection.commit()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _hits(self, condition: str, *values: object) -> list[Hit]:
        columns = "path, stamp, title, name, packed, terms FROM chunks JOIN files USING (path)"
        rows = self._all(f"SELECT {columns} WHERE {condition} ORDER BY id", *values)
        return [Hit(os.fsdecode(path), *rest) for path, *rest in rows]

    def _all(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

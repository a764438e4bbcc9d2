"""One ZIM file: finds the articles for a query, by their titles and by their text."""

import math
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from heapq import nlargest
from itertools import combinations, pairwise
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from libzim.reader import Archive, Entry, set_cluster_cache_max_size
from libzim.search import Query as TextQuery
from libzim.search import Search, Searcher
from libzim.suggestion import SuggestionSearcher

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.tools.knowledge.pages import one_line, read_page
from sonia_tui.tools.knowledge.terms import find_title, is_generic, stem, stems_of
from sonia_tui.tools.provider.sources import Document, Query
from sonia_tui.tools.words import words_of

_ARTICLES = 5
_HITS = 4  # of each search
_TERMS = 6  # the rarest are searched for
_SEARCHES, _TITLE_SEARCHES = 10, 24
_TITLE_WORDS = 8
_GENERIC_SHARE = 0.35
_COMMONEST = 5  # in a file on one subject, its name is in every article and still matters
_REFRESH = re.compile(rb'http-equiv="refresh" content="0; ?url=\'?([^"\'#]+)', re.IGNORECASE)

set_cluster_cache_max_size(8 * 2**20)


class Zim:
    """Raises RuntimeError, as libzim does, for a file that is cut or damaged."""

    def __init__(self, path: Path) -> None:
        self._archive = Archive(path)
        self._lock = threading.Lock()  # libzim's searches are not safe on two threads
        self._texts = Searcher(self._archive) if self._archive.has_fulltext_index else None
        self._titles = SuggestionSearcher(self._archive)
        self._article = lru_cache(maxsize=16)(self._read)
        self.name = self._about("Title") or path.stem
        self.languages = re.findall(r"\w+", self._about("Language"))  # as in ISO 639-3
        self.dated: date | None = None
        with suppress(ValueError):
            self.dated = date.fromisoformat(self._about("Date"))

    def search(self, query: Query) -> list[Document]:
        with self._lock:
            rarity = dict(self._weighed(term, query.language) for term in query.terms)
            scores, names = dict[str, float](), dict[str, str]()
            for path, score in self._by_text(rarity):
                scores.setdefault(path, score)
            for entry in self._by_title(query):
                path = entry.get_item().path
                if path not in names or len(entry.title) > len(names[path]):
                    names[path] = entry.title

            def promise(path: str) -> float:
                title = names.get(path) or self._archive.get_entry_by_path(path).title
                return scores.get(path, 0) + _title_weight(title, query, rarity)

            best = nlargest(_ARTICLES, [*(scores | names)], key=promise)
            found = (self._article(path, names.get(path, "")) for path in best)
            return [document for document in found if document.blocks]

    def _weighed(self, term: str, language: Language) -> tuple[str, float]:
        """The term, or its synonym if no article has it, and how well that tells articles apart."""
        share = _GENERIC_SHARE if is_generic(term, language) else 1
        for word in (term, stem(term, language)):
            if count := self._matching([word]).getEstimatedMatches() if self._texts else 1:
                return word, share * math.log(_COMMONEST + self._archive.article_count / count)
        return term, 0

    def _by_text(self, rarity: Mapping[str, float]) -> Iterator[tuple[str, float]]:
        """Every term of a search must match, so it is tried with fewer and fewer of them."""
        terms = sorted(filter(rarity.get, rarity), key=lambda term: -rarity[term])[:_TERMS]
        subsets = [each for size in range(len(terms)) for each in combinations(terms, size + 1)]
        weights = {each: sum(rarity[term] for term in each) for each in subsets}
        seen, fruitful = set[str](), 0
        for subset in sorted(weights, key=lambda each: -weights[each]) if self._texts else ():
            paths = list(self._matching(subset).getResults(0, _HITS))
            yield from ((path, weights[subset] * 0.9**rank) for rank, path in enumerate(paths))
            seen, fruitful = seen | {*paths}, fruitful + bool(paths)
            if len(seen) >= 2 * _ARTICLES or fruitful >= _SEARCHES:
                return

    def _by_title(self, query: Query) -> Iterator[Entry]:
        """Those whose title is some of the question's words."""
        words = words_of(query.question)
        places = [at for at, word in enumerate(words) if word in query.terms]
        runs = [words[a : b + 1] for a in places for b in places if 0 <= b - a < _TITLE_WORDS]
        for text in map(" ".join, sorted(runs, key=len, reverse=True)):
            for title in dict.fromkeys([text.capitalize(), text.title(), text, text.upper()]):
                if self._archive.has_entry_by_title(title):
                    yield self._archive.get_entry_by_title(title)
        # A title such as "Stand by Me" mostly ends the question, or has one word after it.
        ends = [words[a:b] for b in (len(words), -1) for a in range(len(words))[1:][-_TITLE_WORDS:]]
        pairs = pairwise(stem(term, query.language) for term in query.terms)  # "the movie Ray"
        tried = dict.fromkeys(" ".join(run) for run in (*pairs, *ends, *runs) if len(run) > 1)
        for text in [*tried][:_TITLE_SEARCHES]:
            # Without the space, the last word would be completed.
            for path in self._titles.suggest(f"{text} ").getResults(0, _HITS):
                entry = self._archive.get_entry_by_path(path)
                if _is_named(entry.title, query):
                    yield entry

    def _matching(self, terms: Sequence[str]) -> Search:
        assert self._texts
        return self._texts.search(TextQuery().set_query(" ".join(terms)))

    def _read(self, path: str, found_as: str) -> Document:
        item = self._archive.get_entry_by_path(path).get_item()
        if refresh := _REFRESH.search(bytes(item.content[:1000])):
            target = str(PurePosixPath(path).parent / unquote(refresh[1].decode(errors="replace")))
            if self._archive.has_entry_by_path(target):
                item = self._archive.get_entry_by_path(target).get_item()
        page = bytes(item.content[: limits.ARTICLE_BYTES]) if "html" in item.mimetype else b""
        blocks = read_page(page.decode(errors="replace"))[1]
        title, other = one_line(item.title), one_line(found_as)
        return Document("library", title, blocks, self.name, other, self.dated)

    def _about(self, key: str) -> str:
        is_there = key in self._archive.metadata_keys
        return (
            one_line(self._archive.get_metadata(key).decode(errors="replace")) if is_there else ""
        )


def _is_named(title: str, query: Query) -> bool:
    return bool(find_title(title, query.question))


def _title_weight(title: str, query: Query, rarity: Mapping[str, float]) -> float:
    """It counts for the terms that it has, and for less the more other words it has."""
    own, language = stems_of(title, query.language), query.language
    shared = {stem(term, language): rarity[term] for term in rarity if stem(term, language) in own}
    return (
        sum(shared.values()) * (len(shared) / max(len(own), 1)) ** 2 * (1 + _is_named(title, query))
    )

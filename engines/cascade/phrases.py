"""What a few words say about a conversation's flow, in English and Italian."""

import re

_FILLERS = re.compile(r"h?m+h?m*|u+[hm]+|h+u+[hm]+|a+h+a?|o+h+|e+h+m*|er+m?|ha(ha)*|ahem|ugh")
_ACKNOWLEDGEMENTS = frozenset(
    "ok okay yeah yep yup yes right sure alright wow cool nice good great true exactly i see got "
    "it sì si già certo va bene vero esatto capito ho giusto ecco".split()
)
_STOPS = frozenset(
    "stop|stop it|stop talking|stop that|enough|that's enough|quiet|be quiet|shut up|wait|"
    "hold on|hang on|no|never mind|basta|basta così|ferma|fermati|aspetta|zitta|silenzio|"
    "smettila|lascia stare".split("|")
)
_COURTESIES = frozenset("sonia sonya please ok okay now thanks thank you per favore grazie".split())
# Words that no sentence ends on.
_DANGLING = frozenset(
    "a an the my your our their its and or but because if although whether than of into "
    "i i'm i'd i'll i've we're you're they're it's that's what's there's um uh er erm "
    "il lo la gli le un uno una di del della dello dei delle al alla nel nella da con per tra "
    "fra e ed o ma che se ehm".split()
)


def spoken_words(text: str) -> list[str]:
    """Accents and contractions stay, since "è" can end a sentence and "e" cannot."""
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))


def is_filler(text: str) -> bool:
    """No words at all, or only sounds such as "hmm"."""
    return all(_FILLERS.fullmatch(word) for word in spoken_words(text))


def is_backchannel(text: str) -> bool:
    words = [word for word in spoken_words(text) if not _FILLERS.fullmatch(word)]
    return len(words) <= 3 and set(words) <= _ACKNOWLEDGEMENTS


def is_stop(text: str) -> bool:
    words = [w for w in spoken_words(text) if w not in _COURTESIES and not _FILLERS.fullmatch(w)]
    return " ".join(words) in _STOPS or (bool(words) and set(words) <= _STOPS)


def reads_finished(text: str) -> bool | None:
    """None when the text gives no sign either way, as from a recogniser with no punctuation."""
    words, ending = spoken_words(text), text.rstrip("\"'”» ")
    if ending.endswith(("...", "…", ",", "-", "—", ":", ";")):
        return False
    if words and words[-1] in _DANGLING and not ending.endswith("?"):
        return False
    return True if ending.endswith((".", "?", "!")) else None

"""Tells typed English from typed Italian."""

import re

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language

# Words of both languages ("a", "in", "no", "me", "come", "timer") count for neither.
_ENGLISH = frozenset(
    """the an is are was were be am of to and or but not it this that my your you we they he she
    what who how when where why which do does did can could will would should have has with for from
    into on at by as if about there here please thanks thank hello hi hey yes good tell give set
    make stop time today tomorrow minute minutes seconds hour hours remind write read list one two
    three
    """.split()
)
_ITALIAN = frozenset(
    """il lo la gli le un uno una di da del della dei delle al alla nel nella sul con su tra fra e
    ed ma non che chi cosa cos quando quanto quanti quale qual mi ti ci si io tu lui lei noi voi mio
    mia tuo tua sono sei ho hai ha puoi posso vorrei voglio fai fa stai sto ciao salve grazie prego
    favore buongiorno buonasera buonanotte bene basta oggi domani ora ore minuti minuto secondi
    dimmi dammi imposta metti ricordami raccontami parlami scrivi leggi questo questa anche certo
    """.split()
)
_LOOKS_ENGLISH = re.compile(r"th|sh|ght|ck|[wy]|ing$|tion$|ed$")
_LOOKS_ITALIAN = re.compile(
    r"[àèéìòù]$|zion[ei]$|cch|gli[aeo]|(?:mente|iamo|issim[aoie]|[aeiou]mi)$"
)
_NOT_PROSE = re.compile(r"`[^`]*`|(?<!\S)\S*[/_=@]\S*")


def usual_language(settings: Settings) -> Language:
    return settings.locale if settings.language == "auto" else settings.language


def language_of(text: str, default: Language) -> Language:
    """`default` stands when the words do not tell."""
    words = re.findall(r"[^\W\d_]+", _NOT_PROSE.sub(" ", text[:2000].lower()))
    lead = sum(map(_leaning_to_italian, words))
    return "it" if lead > 0 else "en" if lead < 0 else default


def _leaning_to_italian(word: str) -> int:
    if word in _ENGLISH or word in _ITALIAN:
        return 3 if word in _ITALIAN else -3
    return 2 if _LOOKS_ITALIAN.search(word) else -1 if _LOOKS_ENGLISH.search(word) else 0

"""For words that no pattern takes: the desk's question that is nearest in meaning."""

from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.shell.desk.said import Said

# On the classifier's 12,900 examples of other talk, nearly none comes this near.
_NEAR, _LEAD = 0.65, 0.08
_OTHER = "other"


def nearest_tool(said: Said, classifier: Classifier, has_just_failed: bool) -> str:
    """Its name, or nothing."""
    if not (has_just_failed or said.has("desk_word")):
        return ""
    meanings = said.grammar["meanings"].items()
    examples = {line: name for name, lines in meanings for line in lines.splitlines()}
    scores = classifier.likeness(said.words, list(examples)) if examples else ()
    if not scores:
        return ""
    ranked = sorted(zip(scores, examples.values(), strict=True), reverse=True)
    best, name = ranked[0]
    other = next(score for score, each in ranked if each == _OTHER)
    is_possible = has_just_failed or name != "quote_error"
    return name if is_possible and best >= _NEAR and best - other >= _LEAD else ""

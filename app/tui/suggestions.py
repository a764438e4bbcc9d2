"""Things to say, from the abilities that are on."""

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.events import Ready


def suggestions(settings: Settings, ready: Ready | None) -> list[str]:
    """What the user has turned on comes early, where a small screen shows it too."""
    lacks = ready.lacks if ready else ()
    language = settings.locale if settings.language == "auto" else settings.language
    if "italian" in lacks:
        language = "en"
    acts = "tools" not in lacks
    is_on = {
        "timer": acts,
        "help": acts,
        "weather": acts and settings.weather,
        "search": acts and bool(settings.searxng_url),
        "wikipedia": acts and settings.wikipedia,
        "list": acts,
        "watch": acts and settings.cmd_mode != "off",
        "reminder": acts,
        "sum": acts,
        "chat": True,
    }
    found = [tr_in(language, f"suggestions.{name}") for name, on in is_on.items() if on]
    if ready and ready.hears and settings.listen_mode == "name":
        return [f"{settings.name}, {words[0].lower()}{words[1:]}" for words in found]
    return found

"""The system prompts. They hold no clock or other changing text, so the prompt cache keeps."""

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.config.settings import Settings


def system_prompt(settings: Settings, language: Language = DEFAULT_LANGUAGE) -> str:
    """A small model answers in the language of its prompt, whatever that asks of it."""
    spoken = language_data(language, "prompts")["spoken"]
    return settings.system_prompt_text or f"{role_prompt(settings, language)} {spoken}"


def role_prompt(settings: Settings, language: Language = DEFAULT_LANGUAGE) -> str:
    """Alone, it is for a speech model, which writes no lists and speaks only English."""
    preset: str = language_data(language, "prompts")["presets"][settings.system_prompt]
    return settings.system_prompt_text or preset.replace(Settings.name, settings.name)

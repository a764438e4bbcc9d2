"""The system prompts. They hold no clock or other changing text, so the prompt cache keeps."""

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.config.settings import Settings

PRESETS: dict[str, str] = dict(language_data(DEFAULT_LANGUAGE, "prompts")["presets"])


def system_prompt(settings: Settings, language: Language = DEFAULT_LANGUAGE) -> str:
    """A small model answers in the language of its prompt, whatever that asks of it."""
    texts = language_data(language, "prompts")
    preset = texts["presets"][settings.system_prompt].replace(Settings.name, settings.name)
    return settings.system_prompt_text or f"{preset} {texts['spoken']}"

"""Opens the language model that the settings ask for."""

from dataclasses import replace
from functools import lru_cache

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Emit, Loading, Notice
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.tools.cancellation import Cancellation


def open_language_model(settings: Settings, emit: Emit, closing: Cancellation) -> LanguageModel:
    """Blocks. Cancelling `closing` ends every request and child process, even mid-start."""
    if settings.llm_via_pi:
        from sonia_tui.engines.llm.pi import PiModel

        return PiModel(settings, emit, closing)
    if settings.llm_base_url:
        return _open_endpoint(settings, emit, closing)
    from sonia_tui.engines.llm.embedded import open_embedded

    return open_embedded(settings, emit, closing)


@lru_cache(maxsize=1)
def open_judge(base_url: str, key: str, name: str) -> LanguageModel:
    """Connects only when it is first asked, and holds nothing that needs closing."""
    settings = Settings(llm_model=name)
    return ChatModel(Endpoint(base_url, key), settings, lambda _: None, Cancellation())


def _open_endpoint(settings: Settings, emit: Emit, closing: Cancellation) -> LanguageModel:
    endpoint = Endpoint(settings.llm_base_url, settings.llm_api_key)
    its_settings = replace(settings, llm_model=settings.llm_model or settings.model)
    model = ChatModel(endpoint, its_settings, emit, closing)
    try:
        model.meet(closing)
    except SoniaError as error:
        emit(Notice("warning", str(error)))
        return model
    emit(Loading("language", model.name, "ready"))
    model.announce_limits()
    return model

"""Pipecat's usual local pipeline with its defaults. Usage: bot.py WHISPER_FOLDER PIPER_FILE URL"""

import asyncio
import os
import sys
from pathlib import Path

from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.workers.runner import WorkerRunner

from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings

MAX_TOKENS = 40  # about where sonia-tui ends a reply of this model's


async def main(whisper, piper, url):
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    sound = LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport, voice = LocalAudioTransport(sound), Path(piper)
    hearing = WhisperSTTService(
        device="cpu", compute_type="int8", settings=WhisperSTTService.Settings(model=whisper)
    )
    model = OpenAILLMService.Settings(model="local", max_tokens=MAX_TOKENS, temperature=0.7)
    thinking = OpenAILLMService(base_url=url, api_key=os.environ["LLM_API_KEY"], settings=model)
    speaking = PiperTTSService(
        download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem)
    )
    user, assistant = LLMContextAggregatorPair(
        LLMContext([{"role": "system", "content": system_prompt(Settings())}]),
        user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()),
    )
    stages = [transport.input(), hearing, user, thinking, speaking, transport.output(), assistant]
    worker = PipelineWorker(Pipeline(stages))

    @worker.event_handler("on_pipeline_started")
    async def started(*_):
        print("Listening", flush=True)

    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

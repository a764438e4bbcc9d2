"""Each shortcut against the plain computation, on real layers with tiny weights."""

from dataclasses import replace

import numpy as np
import pytest

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.voicechat.dialogue import Dialogue
from sonia_tui.engines.duplex.voicechat.timeline import BOS, CALL_START, EOS, PAD
from sonia_tui.engines.duplex.voicechat.turn_taking import TurnTaking
from tests.engines.duplex.voicechat.scripted import Toolbox
from tests.engines.duplex.voicechat.tiny import sound


@pytest.fixture
def mx(checkpoints):
    import mlx.core

    mlx.core.random.seed(1)
    return mlx.core


def load(folder, context_frames=0):
    from sonia_tui.engines.duplex.voicechat.model import Model, load_network

    network, tokenizer = load_network(folder, print)
    return network, Model(network, tokenizer, context_frames)


def load_stock(folder):
    import mlx_audio.sts

    return mlx_audio.sts.load(str(folder), strict=True)


def error(first, second):
    return np.abs(np.array(first) - np.array(second)).max()


class OpenFloor(TurnTaking):
    """The stock loop has no turn-taking: it voices whatever the model writes."""

    def choose(self, proposed):
        return proposed


@pytest.mark.parametrize("steps", [8, 1])
def test_the_frame_loop_equals_the_stock_loop(mx, checkpoints, settings, steps):
    from sonia_tui.engines.duplex.voicechat.reply import Reply

    stock, (network, model) = load_stock(checkpoints["mlx-audio"]), load(checkpoints["mlx-audio"])
    # With a random head, every token depends on the sound, the prompt and the tokens before it.
    head = mx.random.normal((288, 64)).at[:32].multiply(0).at[:, :8].multiply(0.05)
    for each in (stock, network):
        each.stt_model.lm_head.update(
            dict(zip(("weight", "scales", "biases"), mx.quantize(head, 64, 8), strict=True))
        )
    events, player = [], Player(22_050)
    settings = replace(settings, system_prompt_text="Be brief.")
    context = EngineContext(
        settings, Conversation(), Toolbox(), events.append, print, player, hears=True, live=False
    )
    context.toolbox.menu.added_tools = list
    ours = Dialogue(context, model)
    ours.turns, ours._reply = OpenFloor(False, False), Reply()
    ours.overload.refinement_steps = steps

    stock.tts_model.tts_model.config.num_iterations = 1
    session = stock.create_duplex_session(system_prompt=ours.prompt)
    # The same options: the voice starts from the model's own warm-up, and a settled codec.
    stock.tts_model.tts_model.config.num_iterations = steps
    warm = stock.tts_model.initialize(batch_size=1, pad_id=PAD, eos_id=EOS)
    session._previous_code, session._tts_cache = warm
    silence = mx.repeat(stock.tts_model.codec_silence_tokens[None, :, None], 24, axis=2)
    stock.tts_model.audio_codec.decode_step(silence, session._codec_cache)

    frames = sound(12, 0).reshape(-1, 1280)
    mx.random.seed(0)
    expected = [event for frame in frames for event in session.push_audio(frame)]
    mx.random.seed(0)
    for frame in frames:
        ours.hear(Frame(frame))

    def of(kind):
        return [event for event in expected if event.kind == kind]

    tokens = [event.token_id for event in of("assistant_text_delta")]
    assert ours._reply.tokens == tokens and len(set(tokens)) > 1
    assert error(model.language.save().layers[-1][1], session._language_cache[-1][1]) < 1e-5
    captions = [event.text for event in events if event.type == "caption"]
    assert captions == [event.text for event in of("user_transcript_delta")] != []
    audio = np.concatenate([np.array(event.samples) for event in of("audio")])
    assert player.queued == len(audio) == 12 * 1764
    assert error(player.pull(len(audio)), audio) < 1e-5 < 1e-2 < np.abs(audio).max()


def test_projecting_each_frame_once_equals_the_stock_encoder_past_its_window(mx, checkpoints):
    from mlx_audio.stt.models.nemotron_asr import (
        ConformerStreamingState,
        StreamingLogMelSpectrogram,
    )

    network, model = load(checkpoints["bundle"])
    perception = network.stt_model.perception
    mel = StreamingLogMelSpectrogram(network.config.preprocessor, lookahead_samples=1280)
    stock = ConformerStreamingState(perception.encoder, chunk_frames=1)
    for frame in sound(80, 0).reshape(-1, 1280):
        [encoded] = stock.push(mel.push(mx.array(frame)), emit_partial=True)
        assert error(model.listener.hear(frame).embedding, perception.proj(encoded)) < 1e-5


def test_the_lean_speech_layers_equal_the_stock_ones_when_quantised(mx, checkpoints):
    from mlx_audio.sts.models.nemotron_voicechat.tts import EARTTSModel, MoGHead

    lean = load(checkpoints["bundle"])[0].tts_model.tts_model
    assert "scales" in lean.mog_head.proj_mus
    codes = mx.random.randint(0, 33, (1, 5, 31))
    assert error(lean.depthsum_embedding(codes), EARTTSModel.depthsum_embedding(lean, codes)) < 1e-4
    for token in (BOS, 70, PAD, 70):
        arguments = mx.array([[token]]), mx.array([[True]]), True
        ours = lean._conditioning(*arguments)
        assert ours.dtype == mx.float32
        assert error(ours, EARTTSModel._conditioning(lean, *arguments)) == 0
    for seed in range(8):
        hidden, means = mx.random.normal((2, 1, 64)), []
        for head in (type(lean.mog_head), MoGHead):
            mx.random.seed(seed)
            means.append(head.infer(lean.mog_head, hidden, guidance_scale=0.2, top_p=0.95)[0])
        assert error(*means) < 1e-4


def test_probe_and_chunked_prefill_agree_with_the_full_head_and_single_steps(mx, checkpoints):
    network, model = load(checkpoints["bundle"])
    stepwise, chunked = model.language, type(model.language)(network.stt_model)
    sounds = list(mx.random.normal((277, 1, 1, 64)))
    functions = mx.random.randint(32, 288, (277,)).tolist()
    stepwise.text = chunked.text = EOS
    for start in range(0, 277, 16):
        chunk = slice(start, start + 16)
        for each_sound, function in zip(sounds[chunk], functions[chunk], strict=True):
            hidden = stepwise.step(each_sound)
            stepwise.text, stepwise.function = PAD, function
        assert error(chunked.prefill(sounds[chunk], functions[chunk]), hidden) < 1e-4
        full = network.stt_model.function_head(hidden)[0, 0, mx.array([PAD, CALL_START])]
        assert error(chunked.probe(hidden), full) < 1e-4
        assert chunked.may_call(hidden) == bool(full[1] > full[0])


def test_a_restored_memory_goes_on_exactly_as_it_did(mx, checkpoints):
    model = load(checkpoints["bundle"])[1]
    language, sounds = model.language, list(mx.random.normal((300, 1, 1, 64)))
    language.prime(model.encode("Be brief."))
    early = language.save()
    after_early = np.array(language.step(sounds[0]))
    language.prefill(sounds, [PAD] * 300)
    late = language.save()
    after_late = np.array(language.step(sounds[0]))
    assert error(after_early, after_late) > 0.01
    for memory, expected in [(early, after_early), (late, after_late)] * 2:
        language.restore(memory)
        assert error(language.step(sounds[0]), expected) < 1e-6
        language.prefill(sounds[5:25], [70] * 20)


@pytest.mark.parametrize("context_frames", [250, 0, 3])
def test_batched_silence_agrees_with_single_frames_past_the_window(mx, checkpoints, context_frames):
    network, model = load(checkpoints["bundle"], context_frames)
    speech, lean = model.speech, network.tts_model.tts_model
    single = type(speech)(network.tts_model, context_frames)
    for frames in (8, 251, 21) if context_frames != 3 else (8, 21):
        speech.rest(frames)
        assert speech._resting == frames % 8
        speech._flush_rest()
        for _ in range(frames):
            single.rest()
            single._flush_rest()
        outputs = [lean.advance(BOS, speech._silence, each._caches) for each in (speech, single)]
        assert error(*outputs) < 1e-4
    for cache, (prompt_keys, _) in zip(speech._caches, speech._prompt, strict=True):
        assert error(cache.keys[:, :, :37], prompt_keys) == 0
        assert cache.size() == (37 + context_frames if context_frames else 37 + 283)

"""OpenAI's own Whisper package as a back end. It needs torch, and runs on a GPU where there is one."""

import json
import re
from dataclasses import replace

import torch
import whisper
from safetensors.torch import load_file

from sayso_core.errors import BadInput, unknown
from sayso_voice.audio import Audio, silence
from sayso_voice.decoding import BEAMS, MAX_PROMPT_TOKENS, Decoded, max_tokens
from sayso_voice.models import checkpoint
from sayso_voice.settings import VoiceSettings

# From the tensor names of the Hugging Face checkpoint, which both back ends share, to OpenAI's. In this order.
RENAMES = {
    r"^model\.": "",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"final_layer_norm": "mlp_ln",
    r"_layer_norm": "_ln",
    r"layers": "blocks",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
}


class TorchWhisper:
    def __init__(self, settings: VoiceSettings) -> None:
        if settings.language not in whisper.tokenizer.LANGUAGES:
            raise BadInput(unknown("Whisper language", settings.language, whisper.tokenizer.LANGUAGES))
        torch.set_num_threads(settings.threads)
        self._gpu = torch.cuda.is_available()
        self._language = settings.language
        self._model = _load(settings.whisper_size).to("cuda" if self._gpu else "cpu").eval()
        self._tokenizer = whisper.tokenizer.get_tokenizer(
            True, num_languages=self._model.num_languages, language=settings.language, task="transcribe"
        )
        if self._gpu:
            self.decode(silence(1.0), "")  # CUDA takes seconds over its first call, which may be a call to stop.

    def decode(self, audio: Audio, prompt: str) -> Decoded:
        model, tokenizer = self._model, self._tokenizer
        hint = tokenizer.encode(f" {prompt}", disallowed_special=())[-MAX_PROMPT_TOKENS:] if prompt else []
        options = whisper.DecodingOptions(
            language=self._language,
            prompt=hint,
            without_timestamps=True,
            sample_len=min(max_tokens(audio), model.dims.n_text_ctx // 2),
            fp16=self._gpu,
        )
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(audio), model.dims.n_mels, device=model.device)
        result = whisper.decode(model, mel, options)
        start = [*([tokenizer.sot_prev, *hint] if hint else []), *tokenizer.sot_sequence_including_notimestamps]
        with torch.no_grad():
            tokens = torch.tensor([start + result.tokens], device=model.device)
            logits = model.logits(tokens, result.audio_features[None])[0, len(start) - 1 :]
        first = Decoded.of(result.tokens, list(logits.float().cpu().numpy()), result.no_speech_prob, tokenizer.decode)
        wider = replace(options, beam_size=BEAMS)
        return replace(first, search=lambda: [whisper.decode(model, result.audio_features, wider).text])

    def transcribe_as_stock(self, audio: Audio) -> str:
        """The package's usual call with its defaults, which the benchmarks compare with."""
        return str(self._model.transcribe(audio, language=self._language, fp16=self._gpu)["text"]).strip()


def _load(size: str) -> "whisper.Whisper":
    folder = checkpoint(size)
    config = json.loads((folder / "config.json").read_text())
    model = whisper.Whisper(
        whisper.ModelDimensions(
            n_mels=config["num_mel_bins"],
            n_vocab=config["vocab_size"],
            n_audio_ctx=config["max_source_positions"],
            n_audio_state=config["d_model"],
            n_audio_head=config["encoder_attention_heads"],
            n_audio_layer=config["encoder_layers"],
            n_text_ctx=config["max_target_positions"],
            n_text_state=config["d_model"],
            n_text_head=config["decoder_attention_heads"],
            n_text_layer=config["decoder_layers"],
        )
    )
    model.load_state_dict({_renamed(name): tensor for name, tensor in load_file(folder / "model.safetensors").items()})
    return model


def _renamed(name: str) -> str:
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name

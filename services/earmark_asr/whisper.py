"""One loaded Whisper model: its tokens, and the engine that suits the checkpoint and the device."""

from collections.abc import Sequence
from functools import cache

import ctranslate2
import tokenizers
from faster_whisper.tokenizer import Tokenizer

from earmark.audio import Floats
from earmark.errors import UnavailableError
from earmark.threads import once
from earmark_asr.checkpoint import Checkpoint, checkpoint
from earmark_asr.engines import MOST_TOKENS, Decoded, Encoded, Engine, Prompt
from earmark_asr.writing import foreign_letters, is_digits

_MULTILINGUAL_END = 50257  # The English-only models have one token fewer before their special ones.


def _engine(found: Checkpoint, device: str) -> Engine:
    on_cuda = device != "cpu" and ctranslate2.get_cuda_device_count() > 0
    if device == "cuda" and not on_cuda:
        raise UnavailableError("no CUDA device was found. Check the driver, or set asr_device to cpu.")
    if on_cuda or found.is_converted:
        from earmark_asr.engines.ctranslate import CTranslateEngine

        return CTranslateEngine(found, "cuda" if on_cuda else "cpu")
    from earmark_asr.engines.onnx import OnnxEngine

    return OnnxEngine(found)


class Whisper:
    def __init__(self, name: str, device: str) -> None:
        found = checkpoint(name)
        self.engine = _engine(found, device)
        self._vocabulary = tokenizers.Tokenizer.from_file(str(found.folder / "tokenizer.json"))
        added = sorted(self._vocabulary.get_added_tokens_decoder().items())
        special = {token.content: number for number, token in added}
        self._multilingual = special["<|endoftext|>"] == _MULTILINGUAL_END
        self._start = special["<|startoftranscript|>"]
        self._language_tokens = {
            token.strip("<|>"): number
            for token, number in special.items()
            if self._start < number < special["<|translate|>"]
        }
        self.languages = list(self._language_tokens) if self._multilingual else ["en"]
        self._banned = cache(self._find_banned)

    def tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._vocabulary, self._multilingual, "transcribe", language)

    def tell_languages(self, excerpts: Floats, among: list[str]) -> Floats:
        return self.engine.languages(excerpts, self._start, [self._language_tokens[code] for code in among])

    def decode(self, windows: Sequence[Encoded], language: str, hint: str) -> list[Decoded]:
        tokenizer = self.tokenizer(language)
        prompt = Prompt(
            hint=[tokenizer.sot_prev, *tokenizer.encode(f" {hint}")[: MOST_TOKENS // 2]] if hint else [],
            start=tokenizer.sot_sequence,
            no_timestamps=tokenizer.no_timestamps,
            no_speech=tokenizer.no_speech,
            end=tokenizer.eot,
            banned=self._banned(language),
            is_digit=lambda token: is_digits(tokenizer.decode([token])),
        )
        return self.engine.decode(windows, prompt)

    def _find_banned(self, language: str) -> list[int]:
        tokenizer = self.tokenizer(language)
        banned = {*tokenizer.non_speech_tokens, *range(tokenizer.eot + 1, tokenizer.timestamp_begin)}
        if foreign := foreign_letters(language):
            texts = self._vocabulary.decode_batch([[token] for token in range(tokenizer.eot)])
            banned |= {token for token, text in enumerate(texts) if foreign.search(text)}
        return sorted(banned)


whisper = once(Whisper)

"""English and Spanish pronunciations of numbers and unlisted words, from the eSpeak inside Praat."""

from functools import lru_cache

from parselmouth.praat import call

from earmark_phonetics.praat import LOCK

VOICES = {"en": "English (America)", "es": "Spanish (Spain)"}
PHONEME_TIER = 4


@lru_cache(10_000)
def phonemes(text: str, language: str) -> tuple[str, ...]:
    """In IPA. Empty if the synthesiser has nothing to say."""
    with LOCK:
        voice = call("Create SpeechSynthesizer", VOICES[language], "Male1")
        call(voice, "Speech output settings", 22_050, 0, 1, 1, 175, "IPA")
        grid = next(made for made in call(voice, "To Sound", text, "yes") if made.class_name == "TextGrid")
        count = call(grid, "Get number of intervals", PHONEME_TIER)
        labels = [call(grid, "Get label of interval", PHONEME_TIER, n + 1) for n in range(count)]
    return tuple(filter(None, labels))

"""Keeping the words that Whisper would tidy away.

It writes in the manner of the text before, and with none it drops false starts, repeats and short replies.
So a window is told of a sentence that has them. That also brings out "um" and "uh", which are taken out.

Dictated digits it would write as prices and quantities, so where they matter the sentence spells some out.
"""

from earmark.records.transcript import Word
from earmark.timeline import Timeline
from earmark_asr.engines import Encoded
from earmark_asr.listener import Listener, Reading
from earmark_asr.records import Window
from earmark_asr.repair import fuller, is_whole

_PRIMERS = {"en": "Well, I, I think it's, it's like, you know, what I was, what I'm saying. And so, yeah."}
_DICTATION = {
    "en": "It's nine, zero, seven, four, double nine, five, zero, three, six, eight. That's $45, is it?",
    "es": "Es nueve, cero, siete, cuatro, doble dos, cinco, tres, seis, ocho, uno. Son 45 euros, ¿no?",
}
_FILLERS = {"en": frozenset({"um", "umm", "uhm", "uh", "uhh", "erm"})}
_LEAST_PRIMED_MS = 5000  # of speech. Over a cough alone, the primer would be echoed.
_MARKS = ",.?!…-–—"


def read_verbatim(
    windows: dict[Window, Encoded], language: str, listener: Listener, *, digits: bool
) -> list[Reading]:
    """A primer can also make Whisper skip or invent, so a window with anything amiss is read without, too."""
    primer = (_DICTATION if digits else _PRIMERS).get(language, "")
    long = {
        w: it for w, it in windows.items() if primer and Timeline(w.speech).duration_ms >= _LEAST_PRIMED_MS
    }
    primed = {it.window: it for it in listener.read(long, language, hint=primer)}
    good = {window: it for window, it in primed.items() if is_whole(it)}
    plain = listener.read({w: it for w, it in windows.items() if w not in good}, language)
    return [*good.values(), *(fuller(it, primed.get(it.window, it)) for it in plain)]


def without_fillers(words: list[Word], language: str) -> list[Word]:
    """A filler leaves its capital to the word after it, and its full stop to the word before."""
    kept: list[Word] = []
    opens = False
    for word in words:
        letters = word.text.rstrip(_MARKS)
        if letters.isupper() or letters.lower() not in _FILLERS.get(language, ()):
            text = word.text[0].upper() + word.text[1:] if opens and word.text.islower() else word.text
            kept.append(word.model_copy(update={"text": text}))
            opens = False
        elif letters.istitle():
            opens = True
        elif (mark := word.text[len(letters) :]) in (".", "?", "!") and kept and not opens:
            kept[-1] = kept[-1].model_copy(update={"text": kept[-1].text.rstrip(_MARKS) + mark})
    return kept

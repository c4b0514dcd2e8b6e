"""What is said in the synthetic calls. All of it is invented, and written by a model.

A scene's turns are parted by ` | `, with A for the agent and C for the caller. `{card}` is a detail to
remove, and `<...>` a number that has to stay. No rule was written from the calls of the `test` set;
whoever does that has to give the set another name, which seeds its digits, voices and lines.
"""

import re
from typing import NamedTuple

DEVELOPMENT = {
    "en": {
        "card": [
            "A: What is the long card number? | C: It's {card}.",
            "A: Which card will you use? | C: My Visa, {card}, expiring {expiry plain}.",
            "A: Go ahead when you're ready. | C: {card}.",
            "C: I'd like to pay with {card}, and the security code is {code plain}.",
            "A: Read me the digits on the front. | C: Okay, {card}. | A: Expiry? | C: {expiry plain}.",
            "C: My debit card is {card}. | A: And the three digits on the back? | C: {code plain}.",
        ],
        "other": [
            "A: Your phone number? | C: {phone}.",
            "C: You can call me on {phone}.",
            "A: And your email? | C: It's {email plain}.",
            "C: Send it to {email plain}, please.",
            "A: What's the account number? | C: {account}.",
            "C: My social security number is {identity}.",
            "A: The last four of your social? | C: {ending plain}.",
            "A: Enter your PIN on the keypad. | C: {ending keyed}",
        ],
        "innocent": [
            "A: That comes to <86 dollars and 50 cents>.",
            "C: I ordered <250 boxes> on <March 3rd>.",
            "A: The engineer comes at <10 30> on <the 14th of June>.",
            "C: The balance was <1249 pounds>.",
            "A: It takes <3 to 5 days>.",
            "C: I've been with you since <twenty nineteen>.",
            "A: Your limit is <12500 dollars>.",
        ],
        "hesitations": ["um", "uh", "sorry", "hang on", "and then"],
        "prompts": ["Okay.", "Yes.", "Go on.", "Uh huh."],
        "names": ["john dot smith", "mary underscore jones 84", "p, k, walker", "info"],
        "domains": ["at example dot com", "at mail dot co dot u k", "at north wind dot org"],
    },
    "es": {
        "card": [
            "A: Cuál es el número de la tarjeta? | C: Es {card}.",
            "C: Pago con la Visa, {card}, y vence en {expiry plain}.",
            "A: Dígame. | C: {card}. | A: Y el código de seguridad? | C: {code plain}.",
        ],
        "other": [
            "C: Mi teléfono es {phone}.",
            "A: Su correo electrónico? | C: {email plain}.",
            "A: El número de cuenta? | C: {account}.",
            "C: Mi D N I es {identity}.",
        ],
        "innocent": [
            "A: Son <86 euros con 50>.",
            "C: Pedí <250 cajas> el <3 de marzo>.",
            "A: El técnico llega a las <10 y 30>.",
        ],
        "hesitations": ["eh", "perdón", "a ver"],
        "prompts": ["Sí.", "Vale.", "Siga."],
        "names": ["juan punto garcía", "maría guion bajo lópez 84"],
        "domains": ["arroba ejemplo punto com", "arroba correo punto es"],
    },
}

TEST = {
    "en": {
        "card": [
            "A: Over to you. | C: The plastic says {card}, end of story.",
            "C: Please stop using the blue one and take {card} in future.",
            "A: Which card pays the deposit? | C: This one, {card}. | A: Valid to? | C: {expiry plain}.",
            "A: Checking that with you, {card plain}. | C: Spot on.",
            "C: My husband's Discover is {card}, and it expires {expiry plain}.",
            "A: Read out the front for me. | C: {card hesitant}. | A: And the back? | C: {code plain}.",
            "C: Run it through {card}, security digits {code plain}.",
            "A: I'll type as you talk. | C: {card prompted}.",
            "A: It bounced, have you another? | C: Try {card}. | A: Expiry date? | C: {expiry plain}.",
        ],
        "other": [
            "A: A number for the courier? | C: He can have {phone}.",
            "C: During the day I answer {phone}.",
            "C: Leave a message on {phone}.",
            "A: Which email do you check? | C: Mostly {email plain}.",
            "C: The invoice belongs with {email plain}.",
            "C: Our joint account is {account}.",
            "A: Customer reference, if you have it? | C: Here it is, {account}.",
            "A: Your national insurance number? | C: It starts {identity}.",
            "C: On my I D card it says {identity}.",
            "A: Tap in your passcode now. | C: {ending keyed}",
            "A: I can see one ending with {ending plain}.",
        ],
        "innocent": [
            "C: The repair cost <428 pounds>.",
            "A: We hold <64 crates> until <May 17th>.",
            "C: The engineer stayed <3 hours>.",
            "A: Your slot is at <11 40> on Friday.",
            "C: The lorry weighs <7500 kilos>.",
            "A: The rate drops to <2.9 percent> after <18 months>.",
            "C: I signed up in <twenty fourteen>.",
            "A: The excess is <1350 dollars>.",
        ],
        "hesitations": ["let me look", "hold on", "it's smudged", "next is", "um"],
        "prompts": ["Right.", "Carry on.", "Noted.", "Yes, go ahead."],
        "names": ["nina dot foster", "r, t, hughes 12", "owen underscore bell", "orders", "grey heron 7"],
        "domains": ["at yahoo dot com", "at stone mill dot org dot u k", "at blue harbour dot net"],
    },
    "es": {
        "card": [
            "A: Le escucho. | C: La nueva es {card}. | A: Vencimiento? | C: {expiry plain}.",
            "C: Mejor cóbrelo de la {card}.",
            "A: Confirmo, {card plain}. | C: Así es.",
            "A: Léame la tarjeta. | C: Dice {card}. | A: El código del reverso? | C: {code plain}.",
        ],
        "other": [
            "C: Por las tardes estoy en el {phone}.",
            "A: Un teléfono para el repartidor? | C: {phone}.",
            "A: A qué correo? | C: A {email plain}.",
            "A: Su número de cliente? | C: {account}.",
            "C: Mi cédula es la {identity}.",
        ],
        "innocent": [
            "C: La reparación costó <428 euros>.",
            "A: Guardamos <64 cajas> hasta el <17 de mayo>.",
            "A: Su cita es a las <11 y veinte>.",
            "C: El técnico tardó <3 horas>.",
        ],
        "hesitations": ["pues", "un segundo", "sigue"],
        "prompts": ["Bien.", "Anotado.", "Dígame."],
        "names": ["elena punto ramos", "diego luna 3"],
        "domains": ["arroba yahoo punto com", "arroba taller punto es"],
    },
}

SETS = {"development": DEVELOPMENT, "test": TEST}
GROUPS = {
    "development": {
        "card": [(4, 4, 4, 4), (4, 4, 4, 4), (4, 6, 5), (8, 8)],
        "phone": [(3, 3, 4), (5, 6), (3, 3, 3)],
        "account": [(4, 4), (3, 3, 4)],
        "identity": [(3, 2, 4), (4, 4)],
    },
    "test": {
        "card": [(4, 4, 4, 4), (4, 4, 4, 4), (4, 6, 5), (2,) * 8, (8, 4, 4), (3, 3, 3, 3, 4), (16,)],
        "phone": [(3, 3, 4), (5, 6), (2, 2, 2, 2, 2), (3, 4)],
        "account": [(8,), (5, 4), (3, 3, 3, 3)],
        "identity": [(2, 2, 2, 3), (3, 2, 4), (8,)],
    },
}
READINGS = {
    "development": ("digits", "digits", "doubles", "pairs"),
    "test": ("digits", "digits", "doubles", "doubles", "pairs", "pairs", "hundreds"),
}
MONTHS = {
    "en": ("January", "April", "July", "September", "November"),
    "es": ("enero", "abril", "julio", "septiembre", "noviembre"),
}


class Detail(NamedTuple):
    value: str
    groups: list[str]
    """What the voice is given, with a pause after each."""


def _read(digits, reading, language):
    zero = "oh" if language == "en" and reading in ("doubles", "pairs") else "0"
    if reading in ("pairs", "hundreds"):
        parts = re.findall(r"[1-9]\d\d|\d" if reading == "hundreds" else r"[1-9]\d|\d", digits)
        return " ".join(zero if part == "0" else part for part in parts)
    said = " ".join(digits)
    if reading == "doubles":
        double, triple = ("double", "triple") if language == "en" else ("doble", "triple")
        said = re.sub(r"(\d) \1", rf"{double} \1", re.sub(r"(\d) \1 \1", rf"{triple} \1", said))
    return said.replace("0", zero)


def _with_check_digit(digits):
    doubled = (int(digit) * (2 - n % 2) for n, digit in enumerate(reversed(digits)))
    return digits + str(-sum(value // 10 + value % 10 for value in doubled) % 10)


def invent(kind, name, language, rng):
    wording = SETS[name][language]
    if kind == "email":
        said = f"{rng.choice(wording['names'])} {rng.choice(wording['domains'])}"
        return Detail(said, [said])
    if kind == "expiry":
        month, year = rng.randint(1, 12), rng.randint(27, 33)
        numeric, named = _read(f"{month:02}", "pairs", language), rng.choice(MONTHS[language])
        slash, of = ("slash", "") if language == "en" else ("del", "de")
        forms = f"{numeric} {year}", f"{numeric} {slash} {year}", f"{named} {of} 20{year}"
        return Detail(f"{month:02}{year}", [rng.choice(forms)])
    sizes = {"code": (3,), "ending": (4,)}.get(kind) or rng.choice(GROUPS[name][kind])
    digits = rng.choice("3445") if kind == "card" else rng.choice("0123456789")
    while len(digits) < sum(sizes):
        digits += digits[-1] if rng.random() < 0.15 else rng.choice("0123456789")
    digits = _with_check_digit(digits[:-1]) if kind == "card" else digits
    reading, rest = rng.choice(READINGS[name]), iter(digits)
    return Detail(digits, [_read("".join(next(rest) for _ in range(n)), reading, language) for n in sizes])

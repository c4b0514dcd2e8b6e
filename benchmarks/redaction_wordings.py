"""What is said in the synthetic calls. All of it is invented, and written by a model.

A scene's turns are parted by ` | `, with A for the agent and C for the caller. `{card}` is a detail to
remove, and `<...>` a number that has to stay. The rules were written from the `development` set.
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

SECOND = {
    "en": {
        "card": [
            "A: Whenever you like. | C: Right, here we go, {card}, did you get all that?",
            "C: I've got a new one, so put it on {card} instead.",
            "A: I need the sixteen numbers. | C: They are {card}. | A: Valid until? | C: {expiry plain}.",
            "A: Let me repeat that, {card plain}, is that right? | C: That's it.",
            "C: Use my wife's Mastercard, it reads {card}, and it runs to {expiry plain}.",
            "A: How will you settle it? | C: By credit card, {card}. | A: C V C? | C: It says {code plain}.",
            "C: The bank sent me {card}, with {code plain} behind it.",
            "A: Could you say it slowly? | C: Sure, {card hesitant}."
            " | A: Month and year? | C: {expiry plain}.",
            "A: Start with the payment details. | C: {card prompted}."
            " | A: Turn it over for me. | C: {code plain}.",
        ],
        "other": [
            "A: Where can we get hold of you? | C: On {phone}, most days.",
            "C: If we get cut off, I'm on {phone}.",
            "C: My daughter's mobile is {phone}.",
            "A: Where shall the receipt go? | C: Use {email plain}.",
            "C: I log in as {email plain}, I think.",
            "C: It should go into my savings, {account}.",
            "A: And the membership number on your letter? | C: That would be {account}.",
            "A: I need your tax I D to go on. | C: Fine, {identity}.",
            "C: The passport number reads {identity}.",
            "A: Please key in your customer number. | C: {account keyed}",
            "A: Which account is it? | C: The one that ends in {ending plain}.",
        ],
        "innocent": [
            "C: You took <47 pounds 99> last month.",
            "A: We have <36 seats> left for <the 22nd of October>.",
            "C: I waited <45 minutes> yesterday.",
            "A: The shop opens at <8 45> tomorrow.",
            "C: The meter shows <3150 kilowatt hours>.",
            "A: I can offer <15 percent> off, which saves <120 euros>.",
            "C: We moved house in <nineteen ninety eight>.",
            "A: The deposit will be <2400 dollars>.",
        ],
        "hesitations": ["er", "let's see", "one second", "what's that", "then it's"],
        "prompts": ["Mm hm.", "Got it.", "I'm with you.", "And the next?"],
        "names": ["sarah dot nolan", "d, r, patel 7", "tom dash baker", "blue fox 22", "helen"],
        "domains": ["at gmail dot com", "at city college dot e d u", "at fast post dot net"],
    },
    "es": {
        "card": [
            "A: Cuando quiera. | C: Apunte, {card}. | A: Fecha de caducidad? | C: {expiry plain}.",
            "C: Cárguelo a la de crédito, que es la {card}.",
            "A: Le repito, {card plain}, correcto? | C: Eso es.",
            "A: Necesito los dieciséis números. | C: Son {card}. | A: Y el C V V? | C: {code plain}.",
        ],
        "other": [
            "C: Me localizan en el {phone}.",
            "A: Un móvil de contacto? | C: El {phone}.",
            "C: Mándemelo a {email plain}.",
            "C: Ingréselo en mi cuenta, la {account}.",
            "A: Su documento de identidad? | C: {identity}.",
        ],
        "innocent": [
            "C: Me cobraron <47 euros> de más.",
            "A: Quedan <36 plazas> para el <22 de octubre>.",
            "A: Abrimos a las <9 y cuarto>.",
            "C: Llevo <45 minutos> esperando.",
        ],
        "hesitations": ["este", "un momento", "luego"],
        "prompts": ["Ajá.", "De acuerdo.", "Le escucho."],
        "names": ["carmen punto ruiz", "pedro soto 7"],
        "domains": ["arroba gmail punto com", "arroba empresa punto es"],
    },
}

THIRD = {
    "en": {
        "card": [
            "A: Fire away. | C: So we have {card}, that's the lot.",
            "C: Swap the old one for {card} from now on.",
            "A: What's embossed on it? | C: I can see {card}. | A: Good till when? | C: {expiry plain}.",
            "A: I have it down as {card plain}. | C: Correct.",
            "C: It's a company Amex, number {card}, out of date in {expiry plain}.",
            "A: Tell me the card we should bill. | C: {card hesitant}."
            " | A: Verification code? | C: {code plain}.",
            "C: Charge {card}, the C V V being {code plain}.",
            "A: A few digits at a time, please. | C: {card prompted}.",
            "A: I'm ready for the new details. | C: Lovely, {card}. | A: Expiration? | C: {expiry plain}.",
        ],
        "other": [
            "A: How do we contact you? | C: Try {phone}.",
            "C: My cell has changed to {phone}.",
            "C: Text the driver on {phone}.",
            "A: Where do you want the statement? | C: At {email plain}.",
            "C: My work address is {email plain}.",
            "C: The current account is {account}.",
            "A: Policy number, please? | C: I make it {account}.",
            "A: Confirm your national I D for me. | C: {identity}.",
            "C: My driving licence says {identity}.",
            "A: Type the code we sent you. | C: {ending keyed}",
            "A: Is it the card finishing {ending plain}?",
        ],
        "innocent": [
            "C: The quote was <315 dollars>.",
            "A: We shipped <18 pallets> on <July 9th>.",
            "C: My flight left <2 hours> late.",
            "A: Lines close at <6 15> tonight.",
            "C: The van has done <64000 miles>.",
            "A: Interest is <4.5 percent> over <24 months>.",
            "C: I opened it in <two thousand and six>.",
            "A: You'll get back <1875 euros>.",
        ],
        "hesitations": ["hmm", "bear with me", "where was I", "after that", "erm"],
        "prompts": ["Yep.", "Keep going.", "Thank you.", "I have that."],
        "names": ["lucy dot grant 5", "m, j, osborne", "kevin underscore shaw", "accounts", "red kite 90"],
        "domains": ["at hotmail dot com", "at river bank dot co dot u k", "at green line dot i o"],
    },
    "es": {
        "card": [
            "A: Adelante. | C: Mire, {card}. | A: Cuándo caduca? | C: En {expiry plain}.",
            "C: Quiero cambiarla por la {card}.",
            "A: Tengo anotado {card plain}. | C: Exacto.",
            "A: Qué pone en su tarjeta? | C: Pone {card}. | A: Y por detrás? | C: {code plain}.",
        ],
        "other": [
            "C: Pueden llamarme al {phone}.",
            "A: Su celular? | C: Es el {phone}.",
            "C: Mi dirección es {email plain}.",
            "A: Número de póliza? | C: {account}.",
            "C: Mi pasaporte es el {identity}.",
        ],
        "innocent": [
            "C: El presupuesto era de <315 pesos>.",
            "A: Enviamos <18 paquetes> el <9 de julio>.",
            "A: Cerramos a las <6 y media>.",
            "A: El interés es del <4 por ciento>.",
        ],
        "hesitations": ["em", "espere", "después"],
        "prompts": ["Ya.", "Muy bien.", "Continúe."],
        "names": ["lucía punto vega 5", "andrés mora"],
        "domains": ["arroba hotmail punto com", "arroba tienda punto es"],
    },
}

SETS = {"development": DEVELOPMENT, "second": SECOND, "third": THIRD}
GROUPS = {
    "development": {
        "card": [(4, 4, 4, 4), (4, 4, 4, 4), (4, 6, 5), (8, 8)],
        "phone": [(3, 3, 4), (5, 6), (3, 3, 3)],
        "account": [(4, 4), (3, 3, 4)],
        "identity": [(3, 2, 4), (4, 4)],
    },
    "second": {
        "card": [(4, 4, 4, 4), (4, 4, 4, 4), (4, 4, 4, 3), (2,) * 8, (3, 3, 3, 3, 4), (6, 6, 4), (16,)],
        "phone": [(4, 3, 4), (3, 4), (2, 2, 2, 2, 2), (10,)],
        "account": [(8,), (2, 4, 4), (6, 6)],
        "identity": [(9,), (3, 3, 3), (2, 3, 3)],
    },
    "third": {
        "card": [(4, 4, 4, 4), (4, 4, 4, 4), (4, 8, 4), (5, 5, 5), (4, 2, 2, 4, 4), (12, 4), (4, 4, 4, 4, 3)],
        "phone": [(5, 3, 3), (1, 3, 3, 4), (3, 2, 2, 2), (4, 4)],
        "account": [(3, 5), (4, 4, 2), (7,)],
        "identity": [(4, 5), (2, 2, 2, 2), (3, 3, 4)],
    },
}
READINGS = {
    "development": ("digits", "digits", "doubles", "pairs"),
    "second": ("digits", "digits", "doubles", "pairs", "hundreds"),
    "third": ("digits", "digits", "doubles", "doubles", "pairs", "pairs", "hundreds"),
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

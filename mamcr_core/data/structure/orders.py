"""Labels that have an order: bands of numbers, and the words of a scale."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from mamcr_core.data.table import fold

MOST_STEPS = 30
_NUMBER = re.compile(r"(?:(?<![\w%)\]])(?<!\d )(-))?(\d+(?:[,.' ]\d{3}(?!\d))*)(?:[.,](\d+))?\s?([km]\b)?")
_BELOW = re.compile(
    r"[<≤]|-inf|^bis |\b(under|less|below|up to|unter|bis zu|weniger|moins|menos|hasta|meno|onder|minder)\b"
)
_ABOVE = re.compile(r"[>≥+]|\b(inf|over|more|above|older|plus|uber|mehr|ab|mas|mais|oltre|piu|meer|boven)\b")
_MULTIPLES = {"k": 1e3, "m": 1e6}
_BETWEEN = {"to", "bis", "a", "de", "and", "und", "y", "e", "tot", "from", "von", "between", "entre", "k", "m"}
# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents. Each word counts as its key.
_WORDS = {
    -4: ["never", "nie", "niemals", "jamais", "nunca", "mai", "nooit", "none", "keine", "aucun", "ninguno", "nessuno",
        "nenhum", "geen", "terrible", "awful", "xxs"],
    -3: ["xs", "tiny"],
    -2: ["disagree", "dissatisfied", "unsatisfied", "unhappy", "unlikely", "unimportant", "poor", "bad", "low", "small",
        "short", "weak", "rarely", "seldom", "mild", "minor", "slight", "light", "difficult", "cold", "young", "basic",
        "beginner", "junior", "bronze", "negative", "worse", "s", "unzufrieden", "schlecht", "niedrig", "gering",
        "klein", "selten", "leicht", "insatisfait", "mauvais", "mauvaise", "faible", "bas", "basse", "petit",
        "rarement", "desacuerdo", "insatisfecho", "malo", "mala", "bajo", "baja", "pequeno", "raramente", "rara",
        "disaccordo", "insoddisfatto", "scarso", "basso", "bassa", "piccolo", "discordo", "insatisfeito", "ruim", "mau",
        "baixo", "baixa", "oneens", "ontevreden", "slecht", "laag", "zelden"],
    -1: ["occasionally", "below"],
    0: ["neutral", "undecided", "neither", "medium", "med", "mid", "middle", "moderate", "moderately", "average",
        "normal", "fair", "ok", "okay", "sometimes", "intermediate", "same", "silver", "m", "mittel", "mittelmassig",
        "teils", "weder", "manchmal", "neutre", "moyen", "moyenne", "parfois", "ni", "medio", "media", "regular",
        "veces", "neutro", "volte", "vezes", "neutraal", "gemiddeld", "soms"],
    1: ["above"],
    2: ["agree", "satisfied", "happy", "likely", "important", "good", "high", "large", "big", "long", "strong", "often",
        "frequently", "severe", "major", "heavy", "easy", "hot", "old", "advanced", "senior", "gold", "positive",
        "better", "l", "zu", "zufrieden", "gut", "hoch", "gross", "oft", "haufig", "schwer", "accord", "satisfait",
        "bon", "bonne", "eleve", "elevee", "haut", "haute", "grand", "fort", "souvent", "acuerdo", "satisfecho",
        "bueno", "buena", "alto", "alta", "grande", "menudo", "frecuentemente", "accordo", "soddisfatto", "buono",
        "spesso", "concordo", "satisfeito", "bom", "boa", "frequentemente", "eens", "tevreden", "goed", "hoog", "groot",
        "vaak"],
    3: ["xl", "usually"],
    5: ["always", "immer", "toujours", "siempre", "sempre", "altijd", "excellent", "exzellent", "ausgezeichnet",
        "excelente", "ottimo", "eccellente", "otimo", "uitstekend", "critical", "extreme", "expert", "platinum", "xxl"],
}  # fmt: skip
_VALUES = {word: value for value, words in _WORDS.items() for word in words}
_VALUES |= {word: 10 + place for place, word in enumerate(["first", "second", "third", "fourth", "fifth"])}
_VALUES |= {word: 20 + place for place, word in enumerate(["i", "ii", "iii", "iv", "v", "vi"])}
_DAYS = {"day": 1, "tag": 1, "wee": 7, "woc": 7, "mon": 30, "yea": 360, "yr": 360, "yrs": 360, "jah": 360}
_FACTORS = {
    -1: ["not", "nicht", "pas", "no", "non", "nao", "niet"],
    0.5: ["somewhat", "slightly", "fairly", "rather", "almost", "lower", "upper", "eher", "fast", "plutot", "algo",
        "casi", "abbastanza", "parcialmente"],
    1.5: ["very", "much", "sehr", "tres", "muy", "molto", "muito", "zeer"],
    2: ["strongly", "extremely", "completely", "totally", "extra", "all", "voll", "uberhaupt", "gar", "tout",
        "totalmente", "completamente", "helemaal"],
}  # fmt: skip
_MODIFIERS = {word: factor for factor, words in _FACTORS.items() for word in words}


def order_of(labels: Sequence[str]) -> tuple[str, ...]:
    """Sorts labels from low to high, or gives none if they have no order.

    One in four, such as "Don't know", may be left out.
    """
    if not 3 <= len(labels) <= MOST_STEPS:
        return ()
    plain = {label: re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", fold(label))) for label in labels}
    for places in (_bands(plain), _scale(plain)):
        if len(set(places.values())) == len(places) >= max(3, 0.75 * len(labels)):
            return tuple(sorted(places, key=places.__getitem__))
    return ()


def _scale(plain: dict[str, str]) -> dict[str, float]:
    """Places each label on a scale by its words, such as "strongly agree"."""
    places = {}
    for label, text in plain.items():
        words = re.findall(r"[a-z]+", text)
        # In "neither agree nor disagree" and "above average", the word nearest to the middle but not at it decides.
        values = sorted(
            (_VALUES[word] for word in words if word in _VALUES and (len(word) > 1 or word == words[-1])), key=abs
        )
        if values:
            place: float = values[-1] if values[-1] in (-1, 1) else values[0]
            for word in words:
                place *= _MODIFIERS.get(word, 1)
            places[label] = place
    return places


def _bands(plain: dict[str, str]) -> dict[str, float]:
    """Places labels such as "<5", "5-9" and "10+", or "1 - Poor" and "2 - Fair", by their numbers.

    It gives nothing for "Store 1", nor for "500 g" beside "1 kg".
    """
    spans, units, marked = {}, set(), 0
    for label, text in plain.items():
        found = list(_NUMBER.finditer(text))
        if not 1 <= len(found) <= 2:
            continue
        numbers = [_value(each) for each in found]
        side = 0 if len(found) == 2 else -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
        if len(found) == 2 and found[1][4] and not found[0][4] and numbers[0] < 1000:  # as in 10-20k
            numbers[0] *= _MULTIPLES[found[1][4]]
        words = [word[:3] for word in re.findall(r"[a-z]+", text) if word not in _BETWEEN]
        if lengths := [_DAYS[word] for word in words if word in _DAYS]:
            numbers, words = [numbers[0] * lengths[0], numbers[-1] * lengths[-1]], [w for w in words if w not in _DAYS]
        spans[label] = numbers[0] + side * 1e-6, numbers[-1] + side * 1e-6
        marked += len(found) == 2 or side != 0 or re.match(r"\d+($|st\b|nd\b|rd\b|th\b|\W*[ .:)-])", text) is not None
        if not side and not re.match(r"\d+ ?[-.:)=] ?[a-z]|\d+(st|nd|rd|th)\b", text):
            units.add(tuple(words))
    ordered = sorted(spans.values())
    apart = all(low <= high <= next_low + 1e-3 for (low, high), (next_low, _) in pairwise(ordered))
    return (
        {label: sum(span) for label, span in spans.items()} if apart and marked == len(spans) and len(units) < 2 else {}
    )


def _value(found: re.Match[str]) -> float:
    sign, whole, decimals, unit = found.groups("")
    digits = re.sub(r"\D", "", whole)
    return float(f"{sign}{digits}.{decimals}") * _MULTIPLES.get(unit, 1)

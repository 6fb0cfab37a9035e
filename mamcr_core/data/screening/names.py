"""What a column's name hints at. Most of the words are English."""

import re

_ID_WORDS = {"id", "uuid", "guid", "identifier", "rowid", "userid", "customerid"}
_INDIVIDUALS = {
    "patient", "customer", "cust", "client", "user", "subject", "subj", "participant", "person", "individual",
    "member", "employee", "student", "pupil", "respondent", "household", "account", "borrower", "applicant", "driver",
    "player", "athlete", "speaker", "animal", "machine", "device", "engine", "unit", "sensor", "vehicle", "pid",
    "mrn", "kunde", "kunden", "patienten", "mitarbeiter", "nutzer", "cliente", "paciente", "paziente", "usuario",
    "utilisateur", "utente", "klant",
}  # fmt: skip
PLACES = {"zip", "zipcode", "postcode", "postal", "plz", "postleitzahl", "cep"}
_PLACES_AND_KINDS = PLACES | {
    "shop", "store", "outlet", "branch", "region", "area", "zone", "district", "city", "town", "county", "state",
    "province", "country", "site", "location", "neighborhood", "neighbourhood",
    "station", "clinic", "hospital", "school", "market", "product", "item", "sku", "brand", "make", "model",
    "category", "class", "type", "kind", "group", "segment", "department", "dept", "channel", "campaign", "job",
    "occupation", "industry", "sector", "status", "source", "route", "airline", "carrier", "supplier",
    "filiale", "filial", "stadt", "ort", "produkt", "artikel", "magasin", "ville", "produit", "tienda", "ciudad",
    "producto", "negozio", "prodotto", "loja", "produto",
}  # fmt: skip
_SERIALS = {"number", "num", "nbr", "no", "nr", "#", "nummer", "numero", "número", "numéro", "n", "nº"}
_TAGS = _SERIALS | {"key", "code", "ref", "name", "de", "du", "del"}
_RUN_TOGETHER = re.compile(
    r"^(account|acct|client|cust|customer|emp|employee|loan|member|order|passenger|patient|student)(id|no|num|number)$"
    r"|(\w{3,})(nummer|nr)\b"
)


def says_id(words: list[str]) -> bool:
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def says_serial(words: list[str]) -> bool:
    return len(words) > 1 and words[-1] in _SERIALS


def names_an_individual(words: list[str]) -> bool:
    counts_them = words[:1] in (["n"], ["no"], ["num"], ["number"]) and words[-1] not in ("client", "cliente")
    only_tags = (_INDIVIDUALS | _TAGS).issuperset(words) and not counts_them
    return bool(_INDIVIDUALS.intersection(words)) and (says_id(words) or only_tags)


def names_a_place(words: list[str]) -> bool:
    """Tells whether the words name a place, a product or a kind: something that new rows would share with the old."""
    return bool(_PLACES_AND_KINDS.intersection(words))


def name_words(name: str) -> list[str]:
    """Splits a column's name into lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+|#", _RUN_TOGETHER.sub(lambda found: " ".join(filter(None, found.groups())), spaced))

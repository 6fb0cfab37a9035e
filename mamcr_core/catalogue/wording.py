"""The two ways to word a fact. Each kind registers its own in the module of its subject."""

from collections.abc import Iterable
from functools import singledispatch

from mamcr_core.facts.fact import Fact

Said = Fact | str  # a string is one of the catalogue's captions, which state no finding


@singledispatch
def sentence(said: Said) -> str:
    """Words a fact in whole sentences. A caption stays as it is."""
    if isinstance(said, str):
        return said
    raise TypeError(f"The catalogue has no sentence for {type(said).__name__}.")


@singledispatch
def phrase(fact: Fact) -> str:
    """Words a fact for a table's cell, beside its subject. A kind that no table shows has only its sentence."""
    return sentence(fact)


def joined(*sentences: str | None) -> str:
    """Joins sentences into a paragraph, and skips those that are empty."""
    return " ".join(filter(None, sentences))


def paragraph(said: Iterable[Said | None]) -> str:
    """Words several facts as one paragraph."""
    return joined(*(sentence(each) for each in said if each))

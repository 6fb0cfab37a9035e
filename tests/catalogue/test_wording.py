"""The one snapshot of the wording, and the rules that keep all wording in the catalogue.

After a change to the catalogue, run this file to write the snapshot again, and read what changed.
"""

import pkgutil
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

from support import example_facts
from support.facts import kinds_of_fact
from support.prose import modules, products_in, prose_in

import mamcr_core
from mamcr_core.catalogue.wording import phrase, sentence
from mamcr_core.paths import APP_ROOT

SNAPSHOT = Path(__file__).with_name("wording.txt")
SOURCE = list(modules(Path(mamcr_core.__file__).parent, APP_ROOT / "pages"))
EXAMPLES = [
    fact
    for module in pkgutil.iter_modules(example_facts.__path__)
    for fact in import_module(f"{example_facts.__name__}.{module.name}").EXAMPLES
]


def wording():
    def line(fact):
        short = "" if phrase(fact) == sentence(fact) else f"\n    in short: {phrase(fact)}"
        return f"{fact.kind}: {sentence(fact)}{short}\n"

    return "".join(map(line, EXAMPLES))


def test_the_wording_is_that_of_the_snapshot():
    assert wording() == SNAPSHOT.read_text("utf-8")


def test_every_kind_of_fact_has_an_example_that_is_whole_sentences():
    assert kinds_of_fact() <= set(map(type, EXAMPLES))
    assert not [fact for fact in EXAMPLES if re.search(r"\b(nan|None|inf)\b(?! of)|  |\s[,.;]( |$)", sentence(fact))]


def test_a_fact_is_a_plain_value():
    def is_plain(value):
        if is_dataclass(value):
            return all(is_plain(getattr(value, field.name)) for field in fields(value))
        return all(map(is_plain, value)) if isinstance(value, tuple) else isinstance(value, str | int | float | None)

    assert all(map(is_plain, EXAMPLES)) and len(set(EXAMPLES)) == len(EXAMPLES)


def test_no_prose_lies_outside_the_catalogue():
    assert not [(path.name, *each) for path, tree in SOURCE if "catalogue" not in path.parts for each in prose_in(tree)]


def test_no_string_is_multiplied_by_a_truth_value():
    assert not [(path.name, *each) for path, tree in SOURCE for each in products_in(tree)]


if __name__ == "__main__":
    SNAPSHOT.write_text(wording(), "utf-8")

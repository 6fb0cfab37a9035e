"""A name means one thing."""

import ast
from collections import Counter
from pathlib import Path

import mamcr_core


def test_no_two_public_types_share_a_name():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(mamcr_core.__file__).parent.rglob("*.py")]
    counts = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1 and not name.startswith("_")] == []

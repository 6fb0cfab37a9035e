"""Finds prose outside the catalogue, and strings or lists that are multiplied by a truth value.

python tests/support/prose.py [FILE | FOLDER ...]
"""

import ast
import re
import sys
from pathlib import Path

WORDS_IN_A_ROW = re.compile(r"(?:(?:^|\s)(?:[A-Za-zεθ][a-z’']*|\{\})[,.:;?]?(?=\s|$)){4}")
# Errors are worded where they are raised, and an option's help where it is declared.
EXEMPT_CALLS = re.compile(r"option|compile|warning|debug|exception|\w*Error|RunFailed")


def modules(*places):
    for place in map(Path, places):
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            yield path, ast.parse(path.read_text("utf-8"))


def prose_in(node):
    """Gives each string of four or more words in a row, with its line."""
    if isinstance(node, ast.Raise | ast.Assert) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        return
    if isinstance(node, ast.Call) and EXEMPT_CALLS.fullmatch(ast.unparse(node.func).rpartition(".")[2]):
        return
    if isinstance(node, ast.JoinedStr | ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        is_script = "export default" in text
        if WORDS_IN_A_ROW.search(text) and len(re.findall("[a-z]{2,}", text)) > 1 and not is_script:
            yield node.lineno, text
            return
    for child in ast.iter_child_nodes(node):
        yield from prose_in(child)


def products_in(tree):
    """Gives each string, list or tuple that is multiplied by what may be a truth value, with its line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            is_text = isinstance(node.left, ast.JoinedStr) or isinstance(getattr(node.left, "value", None), str)
            times = ast.unparse(node.right)
            is_truth = isinstance(node.right, ast.Compare | ast.BoolOp) or re.match(
                r"bool\(|not |any\(|all\(|isinstance\(|(\w+\.)*(is|has|can)_", times
            )
            if (is_text and not isinstance(node.right, ast.Constant)) or (
                is_truth and isinstance(node.left, ast.List | ast.Tuple | ast.ListComp)
            ):
                yield node.lineno, ast.unparse(node)


if __name__ == "__main__":
    for path, tree in modules(*sys.argv[1:] or ["mamcr_core", "pages"]):
        for line, text in (*(() if "catalogue" in path.parts else prose_in(tree)), *products_in(tree)):
            print(f"{path}:{line}: {text[:100]!r}")

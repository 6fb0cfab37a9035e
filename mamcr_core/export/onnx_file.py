"""A linear, additive or boosted model as an ONNX graph, in double precision, from the user's own columns."""

import json
from functools import reduce
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from mamcr_core.catalogue import exported as say
from mamcr_core.data.columns.parse import LARGEST
from mamcr_core.data.columns.spellings import MISSING
from mamcr_core.data.dataset import BLANK, Feature, spellings_of
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import HALF_A_SECOND, DatePart
from mamcr_core.evaluation.decisions import SIDES, DecisionRule
from mamcr_core.export.scorecard import TermPoints, term_of
from mamcr_core.findings.evidence import About
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.models.trees.boosted import BoostedModel
from mamcr_core.models.trees.flat import Trees

OPSETS = {"": 17, "ai.onnx.ml": 2}
IR_VERSION = 8  # onnxruntime runs these files from 1.15 on


class _Graph:
    """An ONNX graph under construction. A call adds an operator and gives the name of its output.

    An input that is a string names a value, and any other input is a constant.
    """

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"mamcr/value {len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"mamcr/constant {len(self.constants)}"))
        return self.constants[-1].name

    def whole(self, value: str) -> str:
        return self("Cast", value, to=TensorProto.INT64)

    def column(self, vector: str) -> str:
        return self("Unsqueeze", vector, [1])

    def count(self, comparison: str, number: str, edges: np.ndarray) -> str:
        """Adds the nodes that count how many of the edges a number passes."""
        passed = self(comparison, self.column(number), np.append(edges, np.nan))
        return self("ReduceSum", self.whole(passed), [1], keepdims=0)

    def total(self, values: list[str]) -> str:
        return reduce(lambda left, right: self("Add", left, right), values)


def onnx_file(
    name: str, model: Model, about: About, used: dict[int, Feature], rule: DecisionRule | None, cutoff: float | None
) -> bytes:
    """Gives the bytes of an ONNX file that predicts as the model does, from the columns of the `used` features."""
    graph = _Graph()
    inputs = {j: _read(graph, feature) for j, feature in used.items()}
    if isinstance(model, LinearModel):
        terms = [_points(graph, term_of(model, j), inputs[j], feature) for j, feature in used.items()]
        scores = graph("Add", graph.total(terms), model.intercepts.astype(float))
    elif isinstance(model, BoostedModel):
        sums = graph("Mul", _tree_sums(graph, model, inputs, used), model.scale)
        scores = graph("Add", sums, model.start * model.scale + model.centre)
    else:
        raise InputError("Only linear, additive and boosted models can be written as ONNX.")
    if about.task == "binary":
        scores = graph("Mul", scores, [0.0, 1.0])
    last = graph("Softmax", scores, axis=1) if about.classes else graph("Squeeze", scores, [1])
    output = "probabilities" if about.classes else "prediction"
    shape: list[str | int] = ["rows", len(about.classes)] if about.classes else ["rows"]
    types = {name: kind for feature in used.values() for name, kind in _inputs(feature)}
    while output in types:
        output += "_"
    graph.nodes.append(helper.make_node("Identity", [last], [output]))
    declared = [helper.make_tensor_value_info(heading, kind, ["rows"]) for heading, kind in types.items()]
    result = helper.make_tensor_value_info(output, TensorProto.DOUBLE, shape)
    file = helper.make_model(
        helper.make_graph(graph.nodes, name, declared, [result], graph.constants),
        opset_imports=[helper.make_opsetid(*pair) for pair in OPSETS.items()],
        ir_version=IR_VERSION,
        producer_name="MAMCR",
        doc_string=say.ONNX_INPUTS,
    )
    described = {"target": about.target, "classes": json.dumps(about.classes)}
    if rule and cutoff is not None:
        selects = SIDES[rule.sign < 0] if rule.code is None else about.classes[rule.code]
        described |= {"selects": selects, "cutoff": repr(cutoff), "rate": repr(rule.rate)}
    helper.set_model_props(file, described)
    return file.SerializeToString()


def _inputs(feature: Feature) -> list[tuple[str, int]]:
    is_text = {heading: yes != "1" for heading, yes, _ in feature.dummies} or {feature.heading: feature.is_category}
    return [(heading, TensorProto.STRING if text else TensorProto.DOUBLE) for heading, text in is_text.items()]


def _joined(graph: _Graph, feature: Feature) -> str:
    """Adds the nodes that read a category's code from its dummies."""
    *codes, none = feature.levels_of_dummies.tolist()
    found = graph.constant(none)
    for (heading, yes, _), code in reversed(list(zip(feature.dummies, codes, strict=True))):
        if yes == "1":
            is_yes = graph("Equal", heading, 1.0)
        else:
            keys = sorted({yes, *(spell(word) for word in spellings_of(yes) for spell in (str, str.upper, str.title))})
            options = {"keys_strings": keys, "values_int64s": [1] * len(keys), "default_int64": 0}
            is_yes = graph("Equal", graph("LabelEncoder", heading, domain="ai.onnx.ml", **options), 1)
        found = graph("Where", is_yes, code, found)
    return found


def _read(graph: _Graph, feature: Feature) -> str:
    """Adds the nodes that read a number with its markers blanked, or a label's code, which is -1 if unknown."""
    if feature.dummies:
        return _joined(graph, feature)
    value = feature.heading
    if not feature.is_category:
        value = graph("Where", graph("Greater", graph("Abs", value), LARGEST), np.nan, value)
        for marker in feature.markers:
            value = graph("Where", graph("Equal", value, float(marker)), np.nan, value)
        return value
    blank = feature.levels.index(BLANK) if BLANK in feature.levels else -1
    codes = {spelt: blank for word in (*MISSING, "-", ".") for spelt in (word, word.upper(), f" {word}", "NaN")}
    named = [code for code in range(len(feature.levels)) if code not in feature.rare]
    for respell in (str.lower, str.upper, str.title, " {}".format, "{} ".format, "{}.".format, "{}.0".format, str):
        codes |= {respell(feature.levels[code]): code for code in named}
    for text, code in feature.spellings:
        codes |= {text: code, f" {text}": code}
    keys = sorted(codes)
    options = {"keys_strings": keys, "values_int64s": [codes[key] for key in keys], "default_int64": -1}
    return graph("LabelEncoder", value, domain="ai.onnx.ml", **options)


def _points(graph: _Graph, term: TermPoints, value: str, feature: Feature) -> str:
    """Adds the nodes that work out one feature's points."""
    if feature.is_category:
        return graph("Gather", np.vstack([term.levels, term.blank]), value)
    place = graph.count("GreaterOrEqual", value, term.breaks)
    along = graph.column(graph("Sub", value, graph("Gather", term.origins, place)))
    parts = [graph("Gather", term.points, place), graph("Mul", along, graph("Gather", term.slopes, place))]
    if term.steps:
        hits = graph("Cast", graph("Equal", graph.column(value), list(term.steps)), to=TensorProto.DOUBLE)
        parts.append(graph("MatMul", hits, np.array(list(term.steps.values()))))
    parts += [graph("Gather", points, _date_part(graph, part, value, blank=0)) for part, points in term.cycles]
    return graph("Where", graph.column(graph("IsNaN", value)), term.blank, graph.total(parts))


def _date_part(graph: _Graph, part: DatePart, days: str, blank: int) -> str:
    is_blank = graph("IsNaN", days)
    moment = graph("Add", graph("Where", is_blank, 0.0, days), HALF_A_SECOND)
    day = graph.whole(graph("Floor", moment))
    if part.name == "hour":
        code = graph("Mod", graph.whole(graph("Floor", graph("Mul", moment, 24.0))), 24)
    else:  # the calendar comes round after 400 years
        cycle = part.codes(np.arange(7.0 if part.name == "weekday" else 146_097.0)).astype(np.int8)
        code = graph.whole(graph("Gather", cycle, graph("Mod", day, len(cycle))))
    return graph("Where", is_blank, blank, code)


def _tree_sums(graph: _Graph, model: BoostedModel, inputs: dict[int, str], used: dict[int, Feature]) -> str:
    bins, columns = model.bins, []
    tested = [column for column, feature in enumerate(bins.owner) if feature in inputs]
    for column in tested:
        value, reading, last = inputs[bins.owner[column]], bins.readings[column], int(bins.sizes[column]) - 1
        if isinstance(reading, DatePart):
            code = _date_part(graph, reading, value, blank=last)
        elif bins.by_level[column]:
            code = graph("Gather", reading[: len(used[bins.owner[column]].levels) + 1].astype(np.int64), value)
        elif used[bins.owner[column]].is_category:
            code = graph("Gather", np.append(np.searchsorted(reading, [0, 1]), last), value)
        else:
            code = graph("Where", graph("IsNaN", value), last, graph.count("Greater", value, reading))
        columns.append(graph.column(code))
    codes = graph("Concat", *columns, axis=1)
    return graph("Concat", *(_walk(graph, trees, codes, tested) for trees in model.trees), axis=1)


def _walk(graph: _Graph, trees: Trees, codes: str, tested: list[int]) -> str:
    """Adds the nodes that sum the trees' leaves. All trees step down a level together, and a leaf leads to itself."""
    n_splits, leaves = len(trees.column), trees.values.shape[1]
    children = np.vstack([trees.children, np.arange(n_splits, n_splits + leaves)[:, None].repeat(2, 1)]).astype(
        np.int64
    )
    columns = graph.constant(np.append(np.searchsorted(tested, trees.column), np.zeros(leaves, np.int64)))
    left_bins = graph.constant(np.append(trees.threshold, np.zeros(leaves, np.uint64)))
    onward, level = graph.constant(children[:, ::-1].ravel()), trees.roots.astype(np.int64)
    nodes = graph("Add", graph("Mul", graph("Gather", codes, [0], axis=1), 0), level)
    while (level < n_splits).any():
        code = graph("GatherElements", codes, graph("Gather", columns, nodes), axis=1)
        places = graph("Cast", code, to=TensorProto.UINT64)
        shifted = graph("BitShift", graph("Gather", left_bins, nodes), places, direction="RIGHT")
        goes_left = graph.whole(graph("Mod", shifted, np.uint64(2)))
        nodes, level = (
            graph("Gather", onward, graph("Add", graph("Mul", nodes, 2), goes_left)),
            np.unique(children[level]),
        )
    return graph("ReduceSum", graph("Gather", np.append(np.zeros(n_splits), trees.values[0]), nodes), [1])

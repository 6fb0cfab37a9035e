"""Checks an ONNX file, and runs it with onnxruntime from its bytes."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.catalogue.own_model import GIVE_SCORES
from mamcr_core.data.table import factorized
from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.predictors import Predictor, as_numbers

DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
NUMBER_TYPES = {"float": "f4", "double": "f8", "float16": "f2", "int64": "i8", "int32": "i4", "bool": "?"}
CLASS_ATTRIBUTES = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")


def checked_onnx(content: bytes) -> Any:
    """Parses a file, and refuses one that refers to other files or to operators outside the standard."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise InputError("This ONNX file is damaged or cut off. Save or copy it again.") from error
    for part in _parts(model):
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location):
            raise InputError("This ONNX model keeps its weights in other files. Save it as one file.")
        if isinstance(part, onnx.NodeProto) and part.domain not in DOMAINS:
            raise InputError(f"This ONNX model has the operator {part.op_type!r}, which is not standard. {GIVE_SCORES}")
    return model


def _parts(message: Any) -> Iterator[Any]:
    """Walks through a protobuf message and all those within it."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner)


def onnx_predictor(content: bytes) -> Predictor:
    """Opens a model that takes one matrix of numbers, or one input for each column under the column's name."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = 1, 1, 4
    classes = _classes(checked_onnx(content))
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    declared, outputs = session.get_inputs(), session.get_outputs()
    # A classifier gives its labels and its chances, and the chances say more.
    output = next((each for each in reversed(outputs) if "float" in each.type or "double" in each.type), outputs[0])
    width = declared[0].shape[-1] if len(declared) == 1 and len(declared[0].shape) == 2 else 1
    if not isinstance(width, int):
        raise ValueError("it does not say how many columns it takes")

    def run(inputs: Any) -> Any:
        frame = pd.DataFrame(inputs).infer_objects()
        columns = [frame] if width > 1 else [frame.iloc[:, [place]] for place in range(len(declared))]
        (found,) = session.run(
            [output.name], {each.name: _fed(each, it) for each, it in zip(declared, columns, strict=True)}
        )
        return pd.DataFrame(found)[list(classes or found[0])] if isinstance(found, list) else found

    if width > 1:
        return Predictor("ONNX", run, n_features_in_=width, classes=classes)
    names, texts = [each.name for each in declared], [each.name for each in declared if "string" in each.type]
    return Predictor("ONNX", run, names, classes=classes, texts=texts)


def _fed(declared: Any, cells: pd.DataFrame) -> np.ndarray:
    """Gives cells the type and the shape of one of the model's inputs. A blank is NaN, or an empty text."""
    kind = declared.type.removeprefix("tensor(").removesuffix(")")
    if kind == "string":
        values = np.column_stack([np.array(texts, object)[codes] for codes, texts in map(factorized, _columns(cells))])
    else:
        values = np.column_stack(list(map(as_numbers, _columns(cells))))
        if "f" not in NUMBER_TYPES[kind] and np.isnan(values).any():
            raise ValueError(f"it takes {declared.name!r} as whole numbers, but the table has blanks there")
        values = values.astype(NUMBER_TYPES[kind])
    return values[:, 0] if len(declared.shape) == 1 else values


def _columns(cells: pd.DataFrame) -> Iterator[pd.Series]:
    return (column for _, column in cells.items())


def _classes(model: Any) -> tuple[Any, ...]:
    """Gives the labels of the classes, from the file's property `classes` or else from its last node that has any."""
    from onnx.helper import get_attribute_value

    if named := next((each.value for each in model.metadata_props if each.key == "classes"), None):
        return tuple(json.loads(named))
    attributes = (each for node in reversed(model.graph.node) for each in node.attribute)
    labels = next((get_attribute_value(each) for each in attributes if each.name in CLASS_ATTRIBUTES), ())
    return tuple(each.decode() if isinstance(each, bytes) else each for each in labels)

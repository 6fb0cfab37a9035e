"""A fitted model as bytes: its kind and its arrays, in MessagePack, compressed. They hold no code."""

import zlib
from pkgutil import resolve_name

import msgspec
import numpy as np

from mamcr_core.data.limits import MEGABYTE
from mamcr_core.errors import InputError
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.models.fitted import Arrays, Model, Smoothed, shaped

# "module:class", below `mamcr_core.models`. Saved audits name these kinds, so what one means never changes.
KINDS = {
    "constant": "fitted:Constant",
    "linear": "linear.terms:LinearModel",
    "additive": "linear.additive:AdditiveModel",
    "joined": "linear.additive:JoinedModel",
    "boosted": "trees.boosted:BoostedModel",
    "forest": "trees.forest:ForestModel",
    "network": "network:MlpModel",
    "rules": "rules.rule_list:RuleList",
}
LARGEST_MODEL = 200 * MEGABYTE
_Layout = tuple[str, dict[str, tuple[str, tuple[int, ...], bytes]]]  # each array's type, shape and cells


def to_bytes(model: Model) -> bytes:
    """Packs a model. One that is not plain data, such as the user's own estimator, gives no bytes."""
    arrays: Arrays = {}
    if isinstance(model, Smoothed):
        arrays, model = {"guess": model.guess, "smoothing": np.array([model.amount])}, model.model
    if not model.kind:
        return b""
    cells = {name: (each.dtype.str, each.shape, each.tobytes()) for name, each in (model.to_arrays() | arrays).items()}
    return zlib.compress(msgspec.msgpack.encode((model.kind, cells)), 1)


def from_bytes(content: bytes, encoder: Encoder) -> Model:
    """Unpacks a model, and raises `InputError` if it is damaged."""
    try:
        kind, cells = msgspec.msgpack.decode(zlib.decompressobj().decompress(content, LARGEST_MODEL), type=_Layout)
        arrays = {name: np.frombuffer(raw, dtype).reshape(shape) for name, (dtype, shape, raw) in cells.items()}
        model = resolve_name(f"mamcr_core.models.{KINDS[kind]}").from_arrays(arrays, encoder)
        if "smoothing" not in arrays:
            return model
        guess = shaped(arrays["guess"], float, encoder.preprocessing.outputs)
        return Smoothed(model, guess, shaped(arrays["smoothing"], float, 1).item())
    except (zlib.error, msgspec.DecodeError, ValueError, TypeError, LookupError) as error:
        raise InputError(f"A model in this saved audit is damaged ({str(error)[:200]}).") from error

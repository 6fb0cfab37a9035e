"""Reads a model's file: skops with only well-known types, ONNX, a booster's own or a scorecard, but never pickle."""

import hashlib
import io
import json
import re
import warnings
import zipfile
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.own_model import GIVE_SCORES
from mamcr_core.data.limits import check_unpacked_bytes
from mamcr_core.data.reading.content import bounded_bytes, file_content
from mamcr_core.errors import InputError
from mamcr_core.questions.own_model.onnx_models import checked_onnx, onnx_predictor
from mamcr_core.questions.own_model.scorecards import card_predictor

# Beyond what skops trusts by itself. Named one by one, since both packages also hold functions that run code.
TRUSTED = (
    "collections.OrderedDict",
    "functools.partial",  # of a function that must itself be trusted
    "numpy.dtype",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "scipy.interpolate._bsplines.BSpline",
    "scipy.interpolate._bsplines._BSpline",
    "sklearn.metrics._scorer._CurveScorer",
    "sklearn.metrics._scorer._MultimetricScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
)
BOOSTERS = re.compile(
    r"(?P<library>lightgbm|xgboost)\.((basic|core)\.Booster|sklearn\.(LGBM|XGB|XGBRF)(Classifier|Regressor))"
)
EXTRAS = {"catboost": "catboost", "onnxruntime": "onnx"}
OLDEST_SCIKIT_LEARN = (1, 6)  # that this package runs with
# Trusted by skops, but they can be set to open the files that cells name.
REFUSED_MODULE = "sklearn.feature_extraction.text"


# Plain functions of two arrays, and ways to split rows.
TRUSTED_FAMILIES = re.compile(
    r"sklearn\.metrics\._(classification|ranking|regression)\.([a-z]\w*)?(score|loss|error|deviance|corrcoef)"
    r"|sklearn\.model_selection\._split\.([A-Z]\w*)?(KFold|Split|Out)"
)


@dataclass(frozen=True)
class ModelFile:
    """A file whose kind has been checked. A tree with false indices can still crash the process that runs it."""

    name: str
    content: bytes
    kind: str  # "skops", "card", or the library that runs it
    trusted: tuple[str, ...] = ()
    saved_with: str = ""  # the version of scikit-learn

    @property
    def version_note(self) -> str:
        """Names both versions of scikit-learn, if the file was saved with another than this one."""
        here = version("scikit-learn")
        return "" if self.saved_with in ("", here) else say.other_version(self.saved_with, here)

    @property
    def version_cure(self) -> str:
        """Says what to do, should the other version be why the model fails."""
        if not self.version_note:
            return ""
        can_install = tuple(map(int, re.findall(r"\d+", self.saved_with)[:2])) >= OLDEST_SCIKIT_LEARN
        return f"{self.version_note} {say.version_cure(self.saved_with, can_install=can_install)}"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def can_be_refitted(self) -> bool:
        """Tells whether copies may be fitted. A booster's settings can name files and machines to reach for."""
        return self.kind == "skops" and not any(map(BOOSTERS.fullmatch, self.trusted))

    def load(self, *, has_classes: bool = False) -> Any:
        """Builds the model from the file, in this process. Coefficients need to be told what they predict."""
        if self.kind == "card":
            return card_predictor(self.content, has_classes=has_classes)
        library = import_module(self.kind if self.kind != "skops" else "skops.io")
        try:
            with warnings.catch_warnings(action="ignore"):
                if self.kind == "lightgbm":
                    return library.Booster(model_str=self.content.decode().replace("\r\n", "\n"))
                if self.kind == "xgboost":
                    return library.Booster(model_file=bytearray(self.content))
                if self.kind == "catboost":
                    model = library.CatBoost().load_model(blob=self.content)
                    typed = library.CatBoostClassifier() if len(model.classes_) else library.CatBoostRegressor()
                    return typed.load_model(blob=self.content)
                if self.kind == "onnxruntime":
                    return onnx_predictor(self.content)
                return library.loads(self.content, trusted=list(self.trusted))
        except Exception as error:
            raise InputError(
                f"The model's file cannot be loaded: {first_line(error).rstrip('.')}. {GIVE_SCORES}"
            ) from error


def first_line(error: Exception) -> str:
    """Gives the start of an error's message, or its type's name if it has none."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]


def read_model(source: bytes | Path, name: str = "model") -> ModelFile:
    """Finds a file's kind and checks it, without building anything from it."""
    content = bounded_bytes(source)
    if re.match(rb"tree\s+version=", content):
        kind = "lightgbm"
        if b"end of trees" not in content or (b"parameters:" in content and b"end of parameters" not in content):
            raise InputError("This LightGBM file is cut off before its end. Save or copy it again.")
    elif content.lstrip()[:1] == b"{" and b"learner" in content[:100]:
        kind = "xgboost"
    elif content.startswith(b"CBM1"):
        kind = "catboost"
    elif content.startswith(b"\x08"):  # the number of the first field, which is the version of ONNX
        kind = "onnxruntime"
        checked_onnx(content)
    elif re.match(rb"PK\x03|\x80|\x1f\x8b|x[\x01^\x9c\xda]|\s*\Z", content):  # an archive, a pickle, or nothing
        return _checked_skops(content, name)
    else:
        card_predictor(file_content(content), has_classes=False)
        return ModelFile(name, content, "card")
    _check_installed(kind)
    return ModelFile(name, content, kind)


def _check_installed(library: str) -> None:
    if not find_spec(library):
        extra = EXTRAS.get(library, "boosters")
        raise InputError(f'This model needs {library}. From the project\'s folder: pip install ".[{extra}]"')


def _checked_skops(content: bytes, name: str) -> ModelFile:
    import skops.io

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_bytes(sum(member.file_size for member in archive.infolist()))
            schema = json.dumps(json.loads(archive.read("schema.json")))
        asked = skops.io.get_untrusted_types(data=content)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "This is not a skops file, nor any other that can be read. Save the model with "
            "skops.io.dump(model, 'model.skops') or booster.save_model(...). "
            "Pickle and joblib files are never opened, since they can run code."
        ) from error
    saved_with = re.search(r'"_sklearn_version": {[^}]*"content": "\\"([\w.]+)', schema)
    file = ModelFile(name, content, "skops", tuple(asked), saved_with[1] if saved_with else "")
    boosters = {each: found["library"] for each in asked if (found := BOOSTERS.fullmatch(each))}
    foreign = sorted(
        each for each in asked if each not in (*TRUSTED, *boosters) and not TRUSTED_FAMILIES.fullmatch(each)
    )
    if foreign or REFUSED_MODULE in schema:
        raise InputError(
            f"The model holds types that are not trusted here: {', '.join(foreign[:5]) or 'text vectorisers'}. "
            f"Audit it from Python instead, or give a column of its scores. {file.version_cure}".strip()
        )
    for library in boosters.values():
        _check_installed(library)
    return file

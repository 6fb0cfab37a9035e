"""Models in skops format, trusting only scikit-learn's and NumPy's own types."""

import io
import json
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mamcr_core.data.limits import check_unpacked_bytes
from mamcr_core.data.reading.content import bounded_bytes
from mamcr_core.errors import InputError

# Beyond what skops trusts by itself. Named one by one, since both packages also hold functions that run code.
TRUSTED = (
    "numpy.dtype",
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
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
)
# Trusted by skops, but they can be set to open the files that cells name.
REFUSED_MODULE = "sklearn.feature_extraction.text"


@dataclass(frozen=True)
class SkopsFile:
    """A file whose types have been checked. A tree with false indices can still crash the process that runs it."""

    name: str
    content: bytes

    def load(self) -> Any:
        import skops.io

        try:
            with warnings.catch_warnings(action="ignore"):
                return skops.io.loads(self.content, trusted=list(TRUSTED))
        except Exception as error:
            raise InputError(f"The model cannot be loaded; it may be from another scikit-learn: {error}") from error


def load_skops(source: bytes | Path, name: str = "model.skops") -> SkopsFile:
    """Check a file without building anything from it."""
    import skops.io

    content = bounded_bytes(source)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_bytes(sum(member.file_size for member in archive.infolist()))
            reads_files = REFUSED_MODULE in json.dumps(json.loads(archive.read("schema.json")))
        foreign = sorted(set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "This is not a skops file. Save the model with skops.io.dump(model, 'model.skops'). "
            "Pickle and joblib files are never opened, since they can run code."
        ) from error
    if foreign or reads_files:
        raise InputError(
            f"The model holds types that are not trusted here: {', '.join(foreign[:5]) or 'text vectorisers'}. "
            "Audit it from Python instead, with mamcr_core.audit(..., model=..., held_out=...)."
        )
    return SkopsFile(name, content)

import numpy as np
import pytest
from numba import njit

from mamcr_core.vector_math import LARGEST_LOGIT, exp, log


@njit
def both(logits, positive):
    exponentials, logarithms = np.empty_like(logits), np.empty_like(positive)
    for i in range(len(logits)):
        exponentials[i], logarithms[i] = exp(logits[i]), log(positive[i])
    return exponentials, logarithms


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-14)])
def test_they_equal_numpys_to_the_precision_of_their_type(dtype, tolerance):
    logits = np.append(np.linspace(-100, 100, 20_001), [np.inf, -np.inf, np.nan]).astype(dtype)
    positive = np.append(np.geomspace(1e-30, 1e30, 20_001), [1, 1 - 1e-6, np.nan]).astype(dtype)
    exponentials, logarithms = both(logits, positive)
    np.testing.assert_allclose(
        exponentials, np.exp(logits.astype(float).clip(-LARGEST_LOGIT, LARGEST_LOGIT)), tolerance
    )
    np.testing.assert_allclose(logarithms, np.log(positive.astype(float)), tolerance)

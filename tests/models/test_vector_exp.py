import numpy as np
import pytest
from numba import njit

from mamcr_core.models.vector_exp import LARGEST_LOGIT, exp


@njit
def exponentials(logits):
    found = np.empty_like(logits)
    for i in range(len(logits)):
        found[i] = exp(logits[i])
    return found


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-14)])
def test_it_equals_numpys_to_the_precision_of_its_type(dtype, tolerance):
    logits = np.append(np.linspace(-100, 100, 20_001), [np.inf, -np.inf, np.nan]).astype(dtype)
    expected = np.exp(logits.astype(float).clip(-LARGEST_LOGIT, LARGEST_LOGIT))
    np.testing.assert_allclose(exponentials(logits), expected, tolerance)

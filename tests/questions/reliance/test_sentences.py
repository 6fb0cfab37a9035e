import numpy as np
import pandas as pd
from support.audits import by_hand

import mamcr_core
from mamcr_core.findings.evidence import Omission
from mamcr_core.questions.reliance.sentences import cautions, close_calls


def test_a_close_call_is_named():
    assert "high (3% ± 2.5%)" in close_calls(by_hand(omissions=(Omission((1,), "without-1", 0.025, (0.03,)),)))
    assert close_calls(by_hand(0.05)) == ""


def test_a_possible_leak_is_a_warning():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 400))
    frame = pd.DataFrame({"twin": x + 0.15 * noise, "other": other, "y": x})
    found = cautions(mamcr_core.audit(frame, "y", models=10, explainers=["shap"], jobs=1).findings)
    assert "leak" in found[0] and "twin" in found[0]

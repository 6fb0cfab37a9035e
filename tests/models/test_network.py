import pytest
from sklearn.neural_network import MLPClassifier
from support.splits import mixed_split, recipe_for

from mamcr_core.models.network import Mlp


def test_an_interrupted_fit_gives_no_half_trained_network(monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        Mlp().build(mixed_split("binary", rows=7000).training, recipe_for(Mlp()))

import numpy as np
import pandas as pd
from support.problems import problem_of

from mamcr_core.data.anonymity import Individuals
from mamcr_core.evaluation.date_parts import parts_of
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Recipe


def test_it_recovers_a_curve_and_a_step_for_each_value_of_a_scale():
    rng = np.random.default_rng(0)
    dose, mark, steps = rng.uniform(-3, 3, 8000), rng.integers(1, 6, 8000), np.array([0, 2, -1, 3, 0, 1])
    problem = problem_of(
        pd.DataFrame({"dose": dose, "mark": mark, "y": np.sin(dose) + steps[mark] + rng.normal(0, 0.2, 8000)})
    )
    model = problem.fit(Recipe("additive", {"C": 1.0, "bend": 1.0}))
    grid = pd.DataFrame({"dose": np.linspace(-2.9, 2.9, 50), "mark": np.arange(50) % 5 + 1})
    predicted = model.predict(Rows(grid[list(problem.dataset.feature_names)].to_numpy(), problem.fold(0).encoder))
    np.testing.assert_allclose(predicted[:, 0], np.sin(grid.dose) + steps[grid.mark], atol=0.06)


def test_the_parts_of_a_date_are_pandas():
    moments = pd.date_range("1965-01-01", periods=3000, freq="77h")
    days = ((moments - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)).to_numpy()
    month, weekday, hour = (part.codes(days).tolist() for part in parts_of(days, Individuals()))
    assert (month, weekday, hour) == (list(moments.month - 1), list(moments.dayofweek), list(moments.hour))
    assert [part.name for part in parts_of(np.arange(100.0), Individuals())] == ["weekday"]

from support.planted import planted
from support.problems import inline, problem_of

from mamcr_core.rashomon.reference import find_reference
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.run.quotas import quotas
from mamcr_core.run.settings import Settings


def test_a_quota_is_met_exactly_and_a_smaller_one_is_a_prefix():
    problem = problem_of(planted(2000), model_classes=("logistic",))
    few, many = (
        Sampler().sample(find_reference(problem, inline(problem)), {"logistic": n}, 0.02, "sampled") for n in (5, 25)
    )
    assert [sum(fit.is_good(0.02) for fit in found) for found in (few, many)] == [5, 25]
    assert few == many[: len(few)]
    assert len(many) > 25


def test_a_class_is_sampled_by_how_many_epsilons_it_is_good_at():
    problem = problem_of(planted(300), model_classes=("logistic", "additive", "boosting"))
    gaps = {"logistic": 0.2, "additive": 0.05, "boosting": 0.0}
    assert quotas(problem, Settings(), gaps) == {"additive": 33, "boosting": 30}  # half of 200 // 3, and the floor
    assert quotas(problem, Settings(), gaps | {"additive": 0.099})["additive"] == 10
    assert quotas(problem, Settings(models=50), gaps) == {"additive": 25, "boosting": 25}

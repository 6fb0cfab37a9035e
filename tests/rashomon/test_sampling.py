from support.planted import planted
from support.problems import inline, problem_of

from mamcr_core.rashomon.reference import find_references
from mamcr_core.rashomon.sampling import Sampler


def test_a_quota_is_met_exactly_and_a_smaller_one_is_a_prefix():
    problem = problem_of(planted(2000), model_classes=("logistic",))
    sampler = Sampler(problem, inline(problem), find_references(problem, inline(problem)), 0.1)
    few, many = (sampler.sample({"logistic": quota}, purpose="sampled", within=0.02) for quota in (5, 25))
    assert [sum(scored.within(0.02) for scored in found) for found in (few, many)] == [5, 25]
    assert few == many[: len(few)]
    assert len(many) > 25

from dataclasses import replace

from mamcr_core.facts.challengers import Challenger, Figures, FileScore, JudgingRows
from mamcr_core.facts.fact import Cost, Nouns

LOANS = Nouns("applicants", "approved", "good loans")
SIMPLEST = Challenger(
    subject=("challenger-logistic-3-columns",),
    estimate=Cost(0.03, -0.01, 0.09, 0.05, "close"),
    role="simplest",
    model_class="Linear",
    columns=("amount", "months", "savings"),
    figures=Figures(0.4782, 0.7987, 182, 155),
    goodness="likely",
    more_cases=-3,
    has_own=True,
    nouns=LOANS,
)

EXAMPLES = [
    JudgingRows(rows=300, is_given=True, helped_to_choose=False, cases=214, nouns=LOANS),
    JudgingRows(rows=200, is_given=False, helped_to_choose=True, nouns=Nouns()),
    SIMPLEST,
    replace(SIMPLEST, role="own", columns=None, more_cases=None, uses=("age",)),
    replace(SIMPLEST, role="fairer", goodness="unsure", more_cases=0, trained_with=("age",)),
    replace(SIMPLEST, role="monotone", goodness="not good", figures=Figures(41_250.3), more_cases=None),
    FileScore(rows=300, figures=Figures(0.4662, 0.8131), is_given=True),
    FileScore(rows=200, figures=Figures(54.127), is_given=False, saw_given=True),
]

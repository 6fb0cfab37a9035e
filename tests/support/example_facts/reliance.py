from support.example_facts.effects import BY_LABEL, FALLS, LEAVING

from mamcr_core.facts import reliance as facts
from mamcr_core.facts.fact import Cost, Estimate


def score(metric, label, guessing):
    return facts.BestScore(estimate=Estimate.exactly(0.81), metric=metric, label=label, guessing=guessing)


def need(names, gap, low, high, needed, **more):
    return facts.Need(subject=names, estimate=Cost(gap, low, high, 0.05, needed), **more)


def rivals(alike, **more):
    return facts.RivalReliance(
        estimate=alike and Estimate.exactly(alike), **{"own_place": None, "differ_most": True} | more
    )


EXAMPLES = [
    score("accuracy", "accuracy", 0.73),
    score("r2", "R²", 0),
    score("roc_auc", "ROC AUC", 0.5),
    score("skill", "skill", 0),
    score("f1", "F1", 0.42),
    facts.NoSkill(subject=("Linear", "Gradient boosting")),
    facts.StrongerClass(),
    facts.GoodModels(subject=("Linear", "Additive"), models=58, epsilon=0.05, label="skill", is_gain=True),
    facts.GoodModels(subject=("Linear",), models=200, epsilon=0.1, label="accuracy", is_gain=False),
    facts.Threshold(
        estimate=Estimate.exactly(0.275),
        epsilon=0.05,
        label="skill",
        is_loss=False,
        best=0.29,
        guessing=0,
        familiar=("accuracy", 0.81),
    ),
    facts.HeldOut(rows=7043, how="Rows are split at random.", weight="households"),
    need(("contract",), 0.12, 0.08, 0.16, "yes"),
    need(("tenure", "total charges"), 0.12, 0.08, 0.16, "yes"),
    need(("gender",), -0.002, -0.006, 0.004, "no"),
    need(("age",), 0.03, -0.01, 0.09, "close", rows_to_settle=2700),
    need(("age",), 0.052, 0.048, 0.057, "close"),
    need(("age",), 0.02, 0.02, 0.02, "close"),
    facts.Need(subject=("age",), estimate=None),
    facts.Needs(subject=("chest pain",), close=("age", "sex"), lacks_rows=True),
    facts.Needs(one_of=(("tenure", "total charges"),)),
    facts.Needs(close=("age",)),
    facts.Needs(is_tested=False),
    facts.Use(subject=("age",), models=58, relying=52, materiality=0.05),
    facts.Use(subject=("age",), models=58, relying=1, materiality=0.05, is_ignored_by_one=True),
    facts.Use(subject=("gender",), models=58, relying=0, materiality=0.05),
    facts.Reliance(subject=("contract",), estimate=Estimate(0.22, 0.15, 0.31), extremes=(0, 0.52)),
    facts.Leaders(subject=("contract", "tenure"), effects=(BY_LABEL, FALLS), materiality=0.05),
    facts.Leaders(materiality=0.05),
    facts.ClassesOutside(subject=("Linear", "Additive")),
    facts.ClassConflict(subject=("age",), relied_on_by=("Gradient boosting",), ignored_by=("Linear",)),
    facts.Withheld(reason="no skill"),
    facts.Withheld(reason="running"),
    facts.Withheld(reason="unexplained", explainers=(("MDI", "trees"), ("LIME", ""))),
    facts.Withheld(reason="few models", models=7),
    facts.Abstention(subject=("MDI",), models=58, count=30, only_for="trees"),
    facts.Abstention(subject=("LOFO",), models=58, count=9),
    facts.Abstention(subject=("LIME",), count=3, error="ValueError: no bins"),
    facts.Unconverged(models=2),
    facts.NoisyEpsilon(estimate=Estimate.exactly(0.021), epsilon=0.01),
    rivals(0.7, leanings=(("tenure", 0.4, 0.2), ("contract", 0.35, 0.12))),
    rivals(0.93),
    rivals(0.93, own_place=0),
    rivals(0.93, differ_most=False),
    rivals(None, own_place=0),
    facts.RivalLists(estimate=Estimate.exactly(612), rows=7043, outcome=LEAVING, picks_highest=True),
]

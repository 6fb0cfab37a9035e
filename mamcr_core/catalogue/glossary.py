"""Each term in plain words, for whoever meets it first. Explainers describe themselves, in their `question`."""

# key: (the term as it is printed, its meaning)
_ENTRIES = {
    "rashomon set": (
        "Rashomon set",
        "All the models that predict nearly as well as the best one: the good models. They can score alike and still "
        "rely on quite different features.",
    ),
    "epsilon": (
        "ε (epsilon)",
        "How much a model may give up and still count as good. At ε = 5%, it must reach 95% of the reference's score: "
        "with skill or R², 95% of its gain over guessing.",
    ),
    "reference": (
        "Reference model (m*)",
        "The model that was chosen as the best, against which all others are measured. Like them, it is scored on "
        "rows that it never saw.",
    ),
    "skill": (
        "Skill",
        "The share of guessing's error that a model's probabilities remove, measured by log loss: 0 is guessing and "
        "1 is certain and right. It is to classes what R² is to a quantity.",
    ),
    "baseline": (
        "Baseline",
        "The score of guessing without looking at any feature, such as always naming the commonest outcome. A good "
        "model must beat it.",
    ),
    "gap": (
        "Gap",
        "How far a model's score falls behind the reference's, as a share of it. A model that scores higher on the "
        "held-out rows is simply as good, since a small lead is mostly luck.",
    ),
    "theta": (
        "Reliance (θ, theta)",
        "How much one model relies on a feature, from 0 to 100%, with the explainers' answers merged. A model's θ "
        "adds up to 100% over its features.",
    ),
    "explainer": (
        "Explainer",
        "A method that measures how much a model relies on each feature. Each asks a slightly different question, so "
        "their answers can differ.",
    ),
    "share": (
        "Share",
        "One explainer's value for a feature as a part of its total over all features, with negative values counted "
        "as 0. It puts explainers with different units on one scale.",
    ),
    "borda": (
        "Borda count",
        "A vote among the explainers: each gives a feature one point for every feature that it ranks lower. The "
        "totals give their common order.",
    ),
    "rbo": (
        "RBO (rank-biased overlap)",
        "How alike two rankings are, with the top places counting most; 1 means the same order. The closer an "
        "explainer is to the common order, the more weight it has in θ.",
    ),
    "materiality": (
        "Materiality threshold",
        "The θ from which we say that a model relies on a feature. Less than that counts as negligible.",
    ),
    "sampled": (
        "Sampled model",
        "A model trained in the ordinary way, on a random part of the training rows and with varied settings. "
        "Together, the good ones show what is typical.",
    ),
    "witness": (
        "Witness",
        "A model built to test an extreme: one that does without a feature, or one that is pushed to rely on it "
        "as much or as little as it can. If it is still good, it proves that such a good model exists.",
    ),
    "break-even": (
        "Break-even",
        "The cost of doing without a feature: how far the best model found without it falls behind the reference. "
        "A feature is needed when all of its interval lies above ε, and a close call when the interval holds ε.",
    ),
    "split": (
        "Split",
        "One division of the rows into those that train the models and those held out to judge them. On a small table "
        "every row takes a turn at being held out, and that is repeated, so that luck cannot decide a verdict.",
    ),
    "noise": (
        "Noise",
        "How much a model's gap would move by chance with other held-out rows: one standard error. With ε below it, "
        "luck has a large part in which models count as good.",
    ),
}
TERMS: dict[str, str] = {key: meaning for key, (_, meaning) in _ENTRIES.items()}
TITLES: dict[str, str] = {key: title for key, (title, _) in _ENTRIES.items()}

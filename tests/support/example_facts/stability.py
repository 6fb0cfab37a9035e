from mamcr_core.facts.fact import Status
from mamcr_core.facts.stability import SpreadSource, Wavering

EXAMPLES = [
    *(
        Wavering(subject=names, status=status, trial=trial, trials=trials, columns=13, threshold=0.05)
        for trial in ("cost by split", "use by explainer")
        for names, status, trials in ((("age", "chest pain"), Status.FOUND, 5), ((), Status.NOT_FOUND, 2))
    ),
    Wavering(subject=("age",), trial="use by split", trials=5, columns=13, threshold=0.05),
    Wavering(subject=("age", "chest pain"), trial="use by split", trials=5, columns=13, threshold=0.05),
    SpreadSource(subject=("age", "chest pain", "cholesterol"), models=58, source="method", columns=4),
]

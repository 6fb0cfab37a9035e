"""The notices that saving an audit, or opening one of an earlier format, adds to it."""

EARLIER_RELEASE = (
    "An earlier release saved this audit. Its figures are as saved, but today's rules read them, so a verdict may "
    "differ from the one shown then."
)
NO_MODELS = (
    "The audit was saved without its fitted models. Where it holds the rows, predictions come from fitting each recipe "
    "again with today's code, and can differ a little from those of the model that was judged."
)
RANDOM_SPLIT = "Rows are split at random."


def models_left_out(count: int, total: int) -> str:
    return (
        f"To limit its size, the saved audit leaves out {count:,} of its {total:,} fitted models. The reference, the "
        "witnesses, the alternatives and the sets' models were kept first. The others can be fitted again only from "
        "the table's rows."
    )

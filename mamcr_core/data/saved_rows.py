"""A data set as a table again, so that the rows of a saved audit can be audited anew."""

import numpy as np
import pandas as pd

from mamcr_core.data.choices import ORDERED, Choices
from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.data.table import Table, from_frame


def as_table(dataset: Dataset) -> tuple[Table, Choices]:
    """Turns a data set back into a table, and gives the choices under which nothing is guessed again."""
    cells: dict[str, object] = {}
    kinds = {}
    for feature, values in zip(dataset.features, dataset.values.T, strict=True):
        if feature.is_category:
            # An order that leaves some labels out came from their words, and is read from them again.
            is_whole = feature.ranked == len(set(feature.levels) - {BLANK})
            cells[feature.name] = pd.Categorical.from_codes(values.astype(int), pd.Index(feature.levels), is_whole)
            kinds[feature.name] = ORDERED if feature.ranked else "category"
        elif feature.is_date:
            cells[feature.name] = np.round(values * 86_400).astype("datetime64[s]")
        else:
            cells[feature.name], kinds[feature.name] = values, "number"
    cells[dataset.target_name] = (
        np.array(dataset.classes, object)[dataset.target] if dataset.classes else dataset.target
    )
    time = next((time for time in dataset.times if time.named), None)
    roles = {"weight": dataset.weights, "entity": dataset.entities, "time": time, "scores": dataset.scores}
    for role in roles.values():
        if role and role.name not in cells:
            cells[role.name] = role.values
    choices = Choices(
        dataset.target_name,
        dataset.task,
        positive=dataset.classes[1] if dataset.task == "binary" else None,
        keep=tuple(feature.name for feature in dataset.features if not feature.trend_pieces),
        kinds=kinds | ({dataset.target_name: "category"} if dataset.classes else {}),
        guess_markers=False,
        **{name: role.name for name, role in roles.items() if role},  # type: ignore[arg-type]
    )
    return from_frame(pd.DataFrame(cells), dataset.name), choices

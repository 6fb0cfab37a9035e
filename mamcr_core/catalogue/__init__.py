"""All that the product says: a module for each subject, with the wording of its facts and its captions.

Nothing here knows an audit. A sentence can hold only what its fact holds.
"""

from mamcr_core.catalogue import (  # noqa: F401  (each registers the wording of its facts)
    agreement,
    checks,
    comparison,
    dispersion,
    effects,
    enough,
    good_models,
    new_rows,
    one_row,
    own_model,
    pairs,
    probes,
    protected,
    record,
    reliance,
    rules,
    segments,
    stability,
    table,
    topics,
    weak_spots,
)

"""Format 2 described a model and its score in many records, and kept no fitted model. Each record becomes a fit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mamcr_core.catalogue.saving import EARLIER_RELEASE, NO_MODELS
from mamcr_core.evaluation.metrics import METRICS

Json = dict[str, Any]
ReadArray = Callable[[str], np.ndarray]
ERRORS_A_SIDE = 1.645
SUPERSEDED = ("omissions", "subsets", "challenger", "gap_error")


def from_version_2(saved: Json, array: ReadArray) -> None:
    """Rewrites the JSON of format 2, in place, as that of format 3."""
    evidence = saved["evidence"]
    about, measured, old = evidence["about"], evidence.setdefault("measured", {}), _Old(evidence)
    if all(notice["text"] != EARLIER_RELEASE for notice in about["notices"]):
        about["notices"].append({"text": EARLIER_RELEASE, "severity": "caution"})
    about["notices"].append({"text": NO_MODELS, "severity": "remark"})
    about["options"]["full"] = True  # it answered every question that it knew

    fresh, own = evidence.pop("fresh"), evidence.get("own_model")
    for models in (evidence["models"], fresh):
        models["records"] = list(map(old.record, models["records"]))
    references = [record["recipe"] for record in evidence["models"]["records"] if record["origin"] == "reference"]
    evidence["class_recipes"] = evidence.get("class_recipes") or {references[0]["model_class"]: references}
    for recipes in evidence["class_recipes"].values():
        for recipe in recipes:
            _rename_settings(recipe)
    evidence["class_gaps"] = dict.fromkeys(evidence["class_recipes"], 0.0) | evidence.get("class_gaps", {})
    evidence["costs"] = old.costs()
    evidence["set_costs"] = old.set_costs(saved["lens"]["epsilon"])
    evidence["rejected"] = [
        old.fit({"model_class": each["model_class"], "split": each["split"]}, each["score"], each["gap"], False)
        for each in evidence.get("rejected", ())
    ]
    if own:
        (record,), error = own["model"]["records"], own.pop("gap_error")
        own["model"]["records"] = [old.record(record | {"split_score": math.nan}) | _bounds(record["gap"], error)]

    superseded = {name: evidence.pop(name, None) for name in SUPERSEDED}
    if resamples := evidence.pop("reference_resamples", None):
        superseded["reference_resamples"] = array(resamples).tolist()
    if (challenger := superseded["challenger"]) and challenger["has_skill"]:
        evidence["challenger"] = old.fit({"model_class": "boosting"}, challenger["score"], challenger["gap"], True)
    if "protected" in measured:
        measured["protected"] = old.protection(measured["protected"], measured.pop("comparison of groups", None))
    measured |= {"fresh": fresh, "sets": []}
    evidence["superseded"] = superseded


def _rename_settings(recipe: Json) -> None:
    """Gives format 1's booster today's name for its rate, and the 30 rounds that it always had."""
    if "learning_rate" in (settings := recipe.get("settings", {})):
        settings |= {"rate": settings.pop("learning_rate"), "rounds": 30}


def _bounds(gap: float, error: float) -> Json:
    return {"error": error, "low": gap - ERRORS_A_SIDE * error, "high": gap + ERRORS_A_SIDE * error}


class _Old:
    """Turns the records of one format 2 audit into fits."""

    def __init__(self, evidence: Json) -> None:
        self.evidence, self.splits = evidence, evidence["splits"]
        self.sign = METRICS[evidence["about"]["metric"]].sign
        scores, weights = zip(
            *((each["reference_score"], each.get("weight", 1.0)) for each in self.splits), strict=True
        )
        self.reference = float(np.average(scores, weights=weights))
        of_the_reference = np.mean([each["reference_error"] for each in self.splits]) / max(abs(self.reference), 1e-12)
        self.noise = float(of_the_reference if evidence.get("gap_error") is None else evidence["gap_error"])

    def fit(self, recipe: Json, score: float, gap: float, beats_baseline: bool, **more: Any) -> Json:
        unknown = dict.fromkeys(("error", "low", "high"), math.nan)
        figures = {"score": score, "reference_score": self.reference, "gap": gap, "beats_baseline": beats_baseline}
        return {"recipe": recipe} | figures | unknown | more

    def score(self, gap: float, reference: float) -> float:
        return reference - self.sign * gap * abs(reference)

    def record(self, record: Json) -> Json:
        """Gives a model's record as a fit. Its score was that of its own split, unless it had a `split_score` too."""
        recipe, own_score = record["recipe"], record.pop("split_score", None)
        _rename_settings(recipe)
        split = self.splits[recipe["split"]]
        return (
            self.fit(recipe, record["score"], record["gap"], record["beats_baseline"], error=self.noise)
            | record
            | {
                "reference_score": split["reference_score"] if own_score is None else self.reference,
                "split_scores": {str(recipe["split"]): record["score"] if own_score is None else own_score},
                "training_rows": record.get("training_rows") or recipe.get("size") or split["training_rows"],
            }
        )

    def recipe(self, model_class: str, without: list[int]) -> Json:
        recipes = self.evidence["class_recipes"]
        return recipes.get(model_class, next(iter(recipes.values())))[0] | {"without": without}

    def costs(self) -> list[Json]:
        """Gives each omitted set's cost: the least among the models that were searched for without all of it."""
        omissions, costs = self.evidence.get("omissions", ()), []
        records = {record["name"]: record for record in self.evidence["models"]["records"]}
        classes = {each["gap"]: each["model_class"] for each in self.evidence.get("subsets") or ()}
        for features in (omission["features"] for omission in omissions):
            lacking = (each for each in omissions if set(features) <= set(each["features"]))
            best = min(lacking, key=lambda each: (each["gap"], len(each["features"])))
            witness, gap = records.get(best["witness"], {}).get("recipe", {}), best["gap"]
            recipe = self.recipe(classes.get(gap) or witness.get("model_class", ""), features)
            by_split = zip(best["split_gaps"], (split["reference_score"] for split in self.splits), strict=True)
            costs.append(
                self.fit(
                    witness if witness.get("without") == features else recipe,
                    self.score(gap, self.reference),
                    gap,
                    best["beats_baseline"],
                    split_scores={str(number): self.score(*pair) for number, pair in enumerate(by_split)},
                    **{name: best[name] for name in ("error", "low", "high")},
                )
            )
        return costs

    def set_costs(self, epsilon: float) -> list[Json] | None:
        """Gives the best fit of each other set. One that fell short takes the lowest bound of any of its fits."""
        if self.evidence.get("subsets") is None:
            return None
        by_set: dict[tuple[int, ...], list[Json]] = {}
        for each in self.evidence["subsets"]:
            by_set.setdefault(tuple(each["without"]), []).append(each)
        for omission in self.evidence.get("omissions", ()):
            by_set.pop(tuple(omission["features"]), None)
        costs = []
        for fits in by_set.values():
            best = min(fits, key=lambda each: (not each["beats_baseline"], each["gap"]))
            low = min(each["low"] for each in fits) if best["gap"] > epsilon else best["low"]
            recipe = self.recipe(best["model_class"], best["without"])
            costs.append(
                self.fit(recipe, best["score"], best["gap"], best["beats_baseline"], low=low, high=best["high"])
            )
        return costs

    def protection(self, attributes: list[Json], comparison: Json | None) -> Json:
        """Joins the protected attributes and the comparison of groups in one record, with a fit for each model."""
        protected, stand_ins = [each["feature"] for each in attributes], []
        for each in attributes:
            if (auc := each.pop("proxy_auc", None)) is not None:
                stand_ins.append(
                    {"attribute": each["feature"], "label": "", "together_auc": auc, "alone": each["proxies"]}
                )
            for model in each["models"]:
                recipe = {"model_class": "", "without": [] if model["may_use_protected"] else protected}
                model["fit"] = self.fit(
                    recipe, self.score(model["gap"], self.reference), model["gap"], model["beats_baseline"]
                )
        for group in comparison["groups"] if comparison else ():
            if group["together_auc"] is not None:
                stand_ins.append(group | {"alone": group["stand_ins"]})
        for model in comparison["models"] if comparison else ():
            figures = {
                "low": model["gap_low"],
                "high": model["gap_high"],
                "name": model["name"],
                "origin": model["origin"],
            }
            recipe = model["recipe"] or {"model_class": ""}
            model["fit"] = self.fit(recipe, model["score"], model["gap"], model["beats_baseline"], **figures)
        return {"attributes": attributes, "stand_ins": stand_ins, "comparison": comparison}

"""Picks facts out of an audit."""

from mamcr_core.facts.fact import Fact
from mamcr_core.questions.registry import facts_of


def kinds_of_fact(kind=Fact):
    """Gives every type of fact that can be stated."""
    return {each for child in kind.__subclasses__() for each in kinds_of_fact(child)} or {kind}


def facts(found, kind, *subject):
    """Gives those of one kind, and of one subject if that is named. `found` is an audit, findings or some facts."""
    findings = getattr(found, "findings", found)
    among = facts_of(findings) if hasattr(findings, "lens") else found
    return [each for each in among if isinstance(each, kind) and (not subject or set(each.subject) == set(subject))]


def the(found, kind, *subject):
    (fact,) = facts(found, kind, *subject)
    return fact


def effect_of(found, name):
    """Gives a column's effect, and works out nothing else."""
    findings = getattr(found, "findings", found)
    return findings.effect(next(each for each in findings.features if each.name == name))


def stops(effect, course=0):
    """Gives the labels of the places that a course passes."""
    return [" or ".join(place.labels) for place in effect.courses[course].places]


def levels(effect, course=0):
    return [place.level for place in effect.courses[course].places]

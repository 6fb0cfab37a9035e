"""The independent checks of facts: a module for each subject, which registers them with `checks`."""

from claims import challengers, decisions, effects, scores, segments  # noqa: F401

"""How an option is declared: once, as a field of the record that it belongs to.

The command line, the keywords and help of `audit`, links, the saved record, Compare and docs/options.md all read
these declarations.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, get_args

from mamcr_core.catalogue import options as say
from mamcr_core.errors import InputError
from mamcr_core.text import quoted

Names = tuple[str, ...]
NamedGroups = tuple[Names, ...]
ByColumn = Mapping[str, str]
NamesByName = Mapping[str, Names]
NamesOrObjects = tuple[Any, ...]


@dataclass(frozen=True)
class Option:
    """The declaration of one option: its names, type, default, limits and help."""

    label: str
    help: str
    metavar: str = ""
    choices: Names = ()  # of the value, of each name in it, or of what it maps columns to
    limits: tuple[int, int] | None = None  # of a whole number
    unset: str = "automatic"  # what None stands for
    names_features: bool = False
    keyword: str = ""  # of `audit`, where that is not the field's name
    flag: str = ""  # where that is not the keyword with dashes
    # These come from the field.
    name: str = ""
    type: Any = None
    default: Any = None

    def tidy(self, given: Any) -> Any:
        """Checks a given value and converts it to the declared type, so that equal options compare equal.

        None gives the default. A bad value raises `InputError`.
        """
        if given is None:
            return self.default
        try:
            value = _TYPES[self.type][0](given)
            if self.limits and not self.limits[0] <= value <= self.limits[1]:
                raise ValueError
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{self.label} must be {self.expected}, not {quoted(str(given))}.") from error
        for name in names_in(value) if self.choices else ():
            if name not in self.choices:
                raise InputError(f"{self.label}: there is no {quoted(name)}. Use {', '.join(self.choices)}.")
        return value

    def in_words(self, value: Any) -> str:
        """Writes a value of this option for a reader."""
        return self.unset if value is None else _in_words(value)

    @property
    def expected(self) -> str:
        """Says what a value must be, such as "a whole number"."""
        expected = _TYPES[self.type][1]
        return say.within(expected, *self.limits) if self.limits else expected

    @property
    def described(self) -> str:
        """Gives the help, followed by the choices and the default."""
        choices = f" Choices: {', '.join(self.choices)}." if self.choices else ""
        worth_saying = not isinstance(self.default, bool) and self.default not in (None, (), {})
        return self.help + choices + (f" Default: {self.in_words(self.default)}." if worth_saying else "")


def option(default: Any, label: str, help: str, **details: Any) -> Any:
    """Declares a field of a `Record` as an option. `details` are further fields of `Option`."""
    declaration = {"option": Option(label, help, default=default, **details)}
    return (
        field(default_factory=dict, metadata=declaration)
        if default == {}
        else field(default=default, metadata=declaration)
    )


class Record:
    """A frozen dataclass whose options are checked and tidied as it is made."""

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            object.__setattr__(self, name, declared.tidy(getattr(self, name)))

    @property
    def given(self) -> dict[str, Any]:
        """Gives the options that differ from their defaults."""
        declared = options_of(type(self))
        values = {name: getattr(self, name) for name in declared}
        return {
            name: value
            for name, value in values.items()
            if value is not None and (declared[name].default is None or value != declared[name].default)
        }


def options_of(record: type) -> dict[str, Option]:
    """Gives a record's options, by the names of its fields."""
    return _options_of(record)


@cache
def _options_of(record: Any) -> dict[str, Option]:
    declared = {}
    for item in fields(record):
        if found := item.metadata.get("option"):
            keyword = found.keyword or item.name
            flag = found.flag or f"--{keyword.replace('_', '-')}"
            declared[item.name] = replace(
                found, name=item.name, type=_never_none(item.type), keyword=keyword, flag=flag
            )
    return declared


def names_in(value: Any) -> list[str]:
    """Lists the names in an option's value, however they are nested."""
    if isinstance(value, Mapping):
        return names_in(tuple(value.values()))
    if isinstance(value, tuple):
        return [name for part in value for name in names_in(part)]
    return [value] if isinstance(value, str) else []


def _never_none(annotation: Any) -> Any:
    """Gives the type without its `None`."""
    if isinstance(annotation, UnionType):
        return reduce(or_, (part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, Mapping):
        value = [
            f"{column} = {given if isinstance(given, str) else ' + '.join(given)}"
            for column, given in sorted(value.items())
        ]
    if isinstance(value, list | tuple):
        nested = any(isinstance(part, list | tuple) for part in value)
        return ("; " if nested else ", ").join(map(_in_words, value)) or "none"
    return str(value) if str(value).strip() else repr(value)


def _number(given: Any) -> float:
    if isinstance(given, bool) or not math.isfinite(float(given)):
        raise ValueError
    return float(given)


def _whole(given: Any) -> int:
    if not _number(given).is_integer():
        raise ValueError
    return int(_number(given))


def _switch(given: Any) -> bool:
    if given not in (True, False):
        raise ValueError
    return bool(given)


def _several(given: Any) -> tuple[Any, ...]:
    """Makes a tuple of a value. One name is a single item, and so is an estimator, though both can be iterated."""
    alone = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
    return (given,) if alone else tuple(given)


def as_names(given: Any) -> Names:
    """Makes a tuple of names from one name or several."""
    return tuple(map(str, _several(given)))


def _as_text(given: Any) -> str:
    return ",".join((f"{key}:{name}" for key, name in given.items()) if isinstance(given, Mapping) else as_names(given))


_TYPES: dict[Any, tuple[Callable[[Any], Any], str]] = {
    Any: (lambda given: given, say.OBJECT_OR_PATH),
    str: (str, "text"),
    float: (_number, "a number"),
    int: (_whole, "a whole number"),
    bool: (_switch, "True or False"),
    str | int: (lambda given: given if isinstance(given, int) else str(given), say.NAME_OR_POSITION),
    bool | int: (lambda given: given if isinstance(given, bool) else _whole(given), say.ROW_OR_SWITCH),
    Names: (as_names, say.NAMES),
    NamesOrObjects: (_several, "a list"),
    NamedGroups: (lambda given: tuple(map(as_names, _several(given))), say.GROUPS_OF_NAMES),
    ByColumn: (lambda given: {str(column): _as_text(value) for column, value in dict(given).items()}, "a dict"),
    NamesByName: (lambda given: {str(name): as_names(each) for name, each in dict(given).items()}, say.NAMES_BY_NAME),
}

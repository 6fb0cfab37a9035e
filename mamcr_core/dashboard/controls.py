"""Widgets that only show a value of ours and pass the user's changes on.

A widget's default is always the value that it shows, so one that mounts late has nothing else to send. Where that value
changes by any other way, or the widget comes to stand for another table or audit (its `owner`), it is replaced by a new
widget, and whatever the browser still sends for the old one is ignored.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

import streamlit as st

from mamcr_core.catalogue import app as say
from mamcr_core.dashboard import state
from mamcr_core.errors import InputError
from mamcr_core.text import number_label, quoted

Value = TypeVar("Value")
_serials = count()


@dataclass(eq=False)
class Shown:
    """What the browser's widget holds, as far as we know."""

    name: str
    key: str
    value: Any
    owner: Any
    edits: dict[Any, Any] = field(default_factory=dict)  # what a table's editor has passed on, or a form has gathered

    def on_change(self, action: Callable[[Any], None]) -> Callable[[], None]:
        """Makes a callback that gives `action` the widget's state, unless the widget has been replaced."""

        def callback() -> None:
            if st.session_state.get(f"shown {self.name}") is self and self.key in st.session_state:
                action(st.session_state[self.key])

        return guarded(callback)


def shown(name: str, value: Any = None, owner: Any = None) -> Shown:
    """Gives the widget of this name, which is a new one unless it holds this value for this owner."""
    known = st.session_state.get(f"shown {name}")
    if known is None or not _same(known.value, value) or known.owner != owner:
        known = st.session_state[f"shown {name}"] = Shown(name, f"{name}-{next(_serials)}", value, owner)
    return known


def renew(name: str) -> None:
    """Replaces a widget, so that it forgets a selection or a file."""
    st.session_state.pop(f"shown {name}", None)


def guarded(action: Callable[[], Any]) -> Callable[[], None]:
    """Makes a callback that passes bad input on to the banner.

    It lapses if the data that it was made for is forgotten.
    """
    forgotten = state.workspace().forgotten

    def callback() -> None:
        try:
            if not forgotten.is_set():
                action()
        except InputError as error:
            state.tell(str(error))

    return callback


def select(
    label: str,
    name: str,
    options: Mapping[Any, str],
    value: Any,
    change: Callable[[Any], Any],
    owner: Hashable = None,
    **more: Any,
) -> None:
    """Draws a selectbox. `options` gives each value its label, and a label that the user adds is passed on as it is."""
    values: dict[str, Any] = {text: option for option, text in options.items()}
    current = options.get(value)
    bound = _bound(name, current, lambda text: change(values.get(text, text)), (owner, tuple(values)))
    st.selectbox(label, list(values), None if current is None else list(values).index(current), **bound, **more)


def tick(
    label: str,
    name: str,
    options: Mapping[str, str],
    value: Sequence[str],
    change: Callable[[tuple[str, ...]], Any],
    owner: Hashable = None,
    **more: Any,
) -> None:
    """Draws pills, of which any number can be ticked. They are passed on in the order of `options`."""
    bound = _bound(name, list(value), lambda new: change(tuple(o for o in options if o in new)), (owner, *options))
    more |= {"selection_mode": "multi", "format_func": options.__getitem__, "wrap": True}
    st.pills(label, list(options), default=list(value), **bound, **more)


def pick(
    label: str,
    name: str,
    options: Sequence[str],
    value: Sequence[str],
    change: Callable[[list[str]], Any],
    owner: Hashable = None,
    **more: Any,
) -> None:
    """Draws a picker of any number of the user's own names or words. A column has its title, as everywhere."""
    st.multiselect(
        label, options, value, format_func=state.words().plain, **_bound(name, list(value), change, owner), **more
    )


def enter(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Value,
    change: Callable[[Value], Any],
    owner: Hashable = None,
    **more: Any,
) -> None:
    """Draws a widget that holds one value: a slider, a toggle, a checkbox or a box for a number."""
    widget(label, value=value, **_bound(name, value, change, owner), **more)


def percentage(
    widget: Callable[..., Any], label: str, name: str, share: float, change: Callable[[float], Any], **more: Any
) -> None:
    """Draws a widget that shows a share as a percentage."""
    enter(widget, label, name, round(100 * share, 6), lambda new: change(round(new / 100, 8)), **more)


def number_or_none(
    label: str, name: str, value: float | None, change: Callable[[Any], Any], owner: Hashable = None, **more: Any
) -> None:
    """Draws a text box for a number, since a box for numbers cannot be emptied once it has a default."""

    def read(text: str) -> None:
        try:
            number = float(text) if text.strip() else None
        except ValueError:
            raise InputError(f"{label}: {quoted(text)} is not a number. Write it like 1250.5.") from None
        change(number)

    enter(st.text_input, label, name, "" if value is None else number_label(value), read, owner, **more)


def switch(label: str, name: str) -> bool:
    """Draws a toggle that the view, and so its link, holds. Tells whether it is on."""
    on = state.detail(name) == "on"
    enter(st.toggle, label, name, on, lambda new: state.change_detail(name, "on" if new else None))
    return on


def tabs(titles: Mapping[str, str]) -> str:
    """Draws tabs, and gives the name of the open one, which the view holds."""
    opened = name if (name := state.detail("tab") or "") in titles else next(iter(titles))
    bound = _bound("tab", opened, lambda new: state.change_detail("tab", new), tuple(titles))
    more: dict[str, Any] = {"format_func": titles.__getitem__, "label_visibility": "collapsed", "required": True}
    st.segmented_control(say.TABS, list(titles), default=opened, **bound, **more)
    return opened


def _bound(name: str, value: Any, change: Callable[[Any], Any], owner: Any) -> dict[str, Any]:
    widget = shown(name, value, owner)

    def pass_on(new: Any) -> None:
        if not _same(new, widget.value):
            widget.value = new
            state.tell(None)
            change(new)

    return {"key": widget.key, "on_change": widget.on_change(pass_on)}


def _same(first: Any, second: Any) -> bool:
    both_lists = isinstance(first, list) and isinstance(second, list)
    return set(first) == set(second) if both_lists else first == second

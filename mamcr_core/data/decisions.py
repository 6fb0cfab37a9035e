"""What was decided about a table's columns, in sentences, each with the answer that reverses it."""

from collections.abc import Iterator

from mamcr_core.data.choices import ORDERED
from mamcr_core.data.column_roles import ColumnInfo
from mamcr_core.notices import Answer, Notice, Severity, left_out
from mamcr_core.text import quoted, quoted_listing


def decisions(infos: list[ColumnInfo]) -> list[Notice]:
    return [*_leaks(infos), *(notice for info in infos for notice in _of_column(info)), *_joins(infos)]


def _leaks(infos: list[ColumnInfo]) -> Iterator[Notice]:
    """The findings may show nothing else, so these stand beside them."""
    for info in infos:
        if info.in_doubt and info.reason and info.role == "ignored":
            yield Notice(
                f"Is {quoted(info.display_name)} known before the outcome? It is left out until you say so, since it "
                f"{info.leak_sign}.",
                Severity.CAUTION,
                answers=(
                    Answer("Yes, use it", "keep", (info.name,)),
                    Answer("No, leave it out", "ignore", (info.name,)),
                ),
            )
    used = [info for info in infos if info.is_feature]
    suspects = {}
    for sign in sorted({info.leak_sign for info in used} - {""}):
        alike = [info for info in used if info.leak_sign == sign]
        suspects[f"{'each of ' * (len(alike) > 1)}{_listed(alike)} {sign}"] = alike
    terms = [info for info in infos if info.in_formula]
    if terms and all(info.is_feature for info in terms):
        suspects[f"the target can be worked out exactly from {_listed(terms)}"] = terms
    for sign, alike in suspects.items():
        each, them = ("each", "them") if len(alike) > 1 else ("it", "it")
        without = Answer(f"Audit without {them}", "ignore", tuple(info.name for info in alike))
        asked = f"Is {each} known before the outcome?" if any(info.in_doubt for info in alike) else f"You kept {them}."
        yield Notice(f"Possible leak: {sign}. {asked}", Severity.CAUTION, answers=(without,) * (len(alike) < len(used)))


def _listed(infos: list[ColumnInfo]) -> str:
    return quoted_listing(info.display_name for info in infos)


def _of_column(info: ColumnInfo) -> Iterator[Notice]:
    name, columns = quoted(info.display_name), (info.name,)
    if not info.guess:
        return
    if info.role == "entity":
        said, undo = f"The rows of each {name} are kept together, since {info.guess}.", "Make it an ordinary feature"
        if info.in_doubt:
            answers = (
                Answer("No, make it a feature", "keep", columns),
                Answer("Yes, keep them together", "entity", columns),
            )
            yield Notice(f"{said} Will new rows bring new values of it?", answers=answers)
        else:
            yield Notice(said, answers=(Answer(undo, "keep", columns),))
    elif info.role == "ignored":
        yield Notice(left_out(info.name, info.reason), answers=(Answer("Use it", "keep", columns),))
    elif info.trend_pieces:
        shape = "is straight" if info.trend_pieces == 1 else f"has only {info.trend_pieces} pieces"
        said = f"The trend of {name} {shape}. A finer one would pass for {quoted(info.guess)} between known dates."
        yield Notice(said, answers=(Answer("Let it bend freely", "keep", columns),))
    elif info.kind == ORDERED:
        yield Notice(
            f"The labels of {name} have an order.", answers=(Answer("They have none", "kinds", columns, "category"),)
        )
    else:
        said = f"The numbers in {name} are used as labels, since {info.guess}."
        yield Notice(said, answers=(Answer("Use them as numbers", "kinds", columns, "number"),))


def _joins(infos: list[ColumnInfo]) -> Iterator[Notice]:
    for joined in dict.fromkeys(info.joined for info in infos if info.joined):
        yield Notice(
            f"{quoted_listing(joined.columns)} exclude each other, and are one feature: {quoted(joined.name)}.",
            answers=(Answer("Keep them apart", "keep", joined.columns),),
        )

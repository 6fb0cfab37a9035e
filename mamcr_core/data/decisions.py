"""What was decided about a table's columns, as notices, each with the answer that reverses it."""

from collections.abc import Iterator

from mamcr_core.catalogue import table as say
from mamcr_core.data.column_roles import ColumnInfo
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Answer, Notice, Severity


def decisions(infos: list[ColumnInfo]) -> list[Notice]:
    """Gives a notice for each guess about the columns and for each column that is left out, the leaks first."""
    guesses = filter(None, map(_guess, infos))
    return [*_likely_leaks(infos), *_suspects(infos), *guesses, *_joins(infos), *_left_out(infos)]


def _likely_leaks(infos: list[ColumnInfo]) -> Iterator[Notice]:
    """Asks of each column that is left out as a likely leak whether it is one."""
    for info in infos:
        if info.in_doubt and info.role == "ignored":
            own, text = (info.name,), say.known_before(info.display_name, info.leak_sign)
            answers = Answer(say.YES_USE_IT, "keep", own), Answer(say.NO_LEAVE_IT_OUT, "ignore", own)
            yield Notice(text, Severity.CAUTION, answers=answers, kind=NoticeKind.LEAK, columns=(info.display_name,))


def _suspects(infos: list[ColumnInfo]) -> Iterator[Notice]:
    """Cautions against features that may be leaks, since the findings may show nothing else."""
    used, terms = [info for info in infos if info.is_feature], [info for info in infos if info.in_formula]
    signs = sorted({info.leak_sign for info in used if info.leak_sign})
    by_sign: dict[str | None, list[ColumnInfo]] = {
        sign: [info for info in used if info.leak_sign == sign] for sign in signs
    }
    if terms and all(info.is_feature for info in terms):
        by_sign[None] = terms
    for sign, alike in by_sign.items():
        shown = tuple(info.display_name for info in alike)
        text = say.possible_leak(shown, sign, in_doubt=any(info.in_doubt for info in alike))
        without = Answer(say.audit_without(len(alike)), "ignore", tuple(info.name for info in alike))
        answers = (without,) if len(alike) < len(used) else ()
        yield Notice(text, Severity.CAUTION, answers=answers, kind=NoticeKind.LEAK, columns=shown)


def _guess(info: ColumnInfo) -> Notice | None:
    """States what was guessed of one column's structure, if anything was."""
    name, own = info.display_name, (info.name,)
    match info.guess:
        case NoticeKind.ENTITY:
            text = say.kept_together(name, info.grounds, in_doubt=info.in_doubt)
            answers = [Answer(say.MAKE_IT_A_FEATURE, "keep", own)]
            if info.in_doubt:
                answers = [Answer(say.NO_MAKE_IT_A_FEATURE, "keep", own), Answer(say.YES_KEEP_TOGETHER, "entity", own)]
        case NoticeKind.TREND:
            text = say.stiff_trend(name, info.trend_pieces or 1, info.grounds)
            answers = [Answer(say.BEND_FREELY, "keep", own)]
        case NoticeKind.ORDER:
            text, answers = say.has_an_order(name), [Answer(say.NO_ORDER, "kinds", own, "category")]
        case NoticeKind.CODES:
            text, answers = say.used_as_labels(name), [Answer(say.USE_AS_NUMBERS, "kinds", own, "number")]
        case _:
            return None
    return Notice(text, answers=tuple(answers), kind=info.guess, columns=(name,))


def _joins(infos: list[ColumnInfo]) -> Iterator[Notice]:
    for each in dict.fromkeys(info.joined for info in infos if info.joined):
        text, apart = say.joined_dummies(each.columns, each.name), Answer(say.KEEP_APART, "keep", each.columns)
        yield Notice(text, answers=(apart,), kind=NoticeKind.DUMMIES, columns=each.columns)


def _left_out(infos: list[ColumnInfo]) -> Iterator[Notice]:
    """Records why each column is left out. That of a sure leak has a button to bring it back."""
    for info in infos:
        if info.unfit:
            own, is_sure_leak = (info.name,), info.guess == NoticeKind.LEAK and not info.in_doubt
            answers = (Answer(say.USE_IT, "keep", own),) if is_sure_leak else ()
            text = say.left_out(info.name, info.reason)
            yield Notice(text, answers=answers, kind=NoticeKind.LEFT_OUT, columns=own, reason=info.unfit.reason)

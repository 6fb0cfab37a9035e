"""Facts of how a table was used."""

from mamcr_core.catalogue import reading, splitting
from mamcr_core.catalogue import table as say
from mamcr_core.facts.table import Exclusion, LeftOut, NoticeKind, TableNote

LEFT_OUT = [
    ("branch", Exclusion.CHOSEN, say.CHOSEN),
    ("patient", Exclusion.ROLE, say.HAS_A_ROLE["entity"]),
    ("fax", Exclusion.EMPTY, say.EMPTY),
    ("country", Exclusion.CONSTANT, say.CONSTANT),
    ("index", Exclusion.ROW_NUMBERS, say.ROW_NUMBERS),
    ("customerID", Exclusion.IDENTIFIER, say.mostly_distinct(7043, 7043)),
    ("ticket", Exclusion.IDENTIFIER, say.SERIAL_NUMBERS),
    ("surname", Exclusion.IDENTIFIER, say.NAMED_AS_AN_ID),
    ("message", Exclusion.FREE_TEXT, say.FREE_TEXT),
    ("signed", Exclusion.UNREADABLE, reading.doubtful_dates("date-day-first", "date-month-first")),
    ("alive", Exclusion.COPY_OF_THE_TARGET, say.leak(say.RECODES, is_sure=True)),
    ("reason for leaving", Exclusion.LEAK, say.leak(say.gives_away("blank", "No", 0), is_sure=True)),
    ("casual", Exclusion.LEAK, say.parts_of_a_total(["casual", "registered"])),
    ("status", Exclusion.LIKELY_LEAK, say.leak(say.gives_away(None, "", 3), is_sure=False)),
]
REMARKS = [
    (NoticeKind.ROWS_LEFT_OUT, reading.skipped("broken", 1, 152)),
    (NoticeKind.CELLS, reading.in_column("income", reading.unread("number", (1678, 2261), 4, 17))),
    (NoticeKind.MARKERS, reading.markers_found([-999], ["age"])),
    (NoticeKind.TWINS, say.twins({"grade": "level", "sex": "gender"})),
    (NoticeKind.ENTITY, say.kept_together("country", say.fixes_columns(["area", "language"]), in_doubt=True)),
    (NoticeKind.ENTITY, say.kept_together("recording", say.SHARED_STEMS, in_doubt=False)),
    (NoticeKind.TREND, say.stiff_trend("day", 2, "temperature")),
    (NoticeKind.WILD_VALUES, say.wild_values(["size"], are_capped=True)),
    (NoticeKind.HELD_OUT, splitting.overlap(76, 0, 227)),
]
CAUTIONS = [
    (NoticeKind.LEAK, say.known_before("days followed", say.stops_at("died"))),
    (NoticeKind.LEAK, say.possible_leak(["price", "area"], None, in_doubt=False)),
    (NoticeKind.SPLIT, splitting.streaks_ignored("date")),
]
EXAMPLES = [
    *(LeftOut(subject=(name,), reason=reason, why=why) for name, reason, why in LEFT_OUT),
    *(TableNote(topic=topic, text=text) for topic, text in REMARKS),
    *(TableNote(topic=topic, text=text, is_caution=True) for topic, text in CAUTIONS),
]

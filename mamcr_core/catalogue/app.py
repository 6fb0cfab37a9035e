"""The frame of the dashboard: its sidebar, banner, downloads and hints.

The name of a table or a file stands in curly quotes, within which no outlet swaps in a column's title.
"""

from collections.abc import Sequence

from mamcr_core.catalogue.wording import joined
from mamcr_core.text import listing, lower_first, percent

# The sidebar

MENUS = {"top": "", "decisions": "Decisions", "how": "How sure, and how", "files": "Data and files"}
AUDITS_HELP = "The samples, and the audits that you have run or opened."
YOUR_OWN_TABLE = "Audit your own table"
EPSILON = "ε: what a good model may give up"
MATERIALITY = "Relied on from this θ (%)"


def epsilon_help(epsilon: str, noise: str) -> str:
    return f"{epsilon} Moving it refits nothing.\n\n**Noise.** {noise}"


def hatching(noise: float) -> str:
    return f"Hatched: mere noise, to {percent(noise)}"


def allowance(epsilon: float, whole: str) -> str:
    return f"At most {percent(epsilon)} of {whole}."


def explainers_help(questions: str) -> str:
    return f"Each measures reliance in its own way. Those ticked are merged.\n\n{questions}"


def rbo_help(rbo: str) -> str:
    return f"{rbo} The lower p, the more the top places count."


# Downloads

SLIDES_HELP = "The findings as a PowerPoint file, with charts that you can edit."
BRIEF_HELP = "The findings on one page of A4. It holds no rows."
REPORT_HELP = "The brief, and then every answer with its charts. It opens offline and holds no rows."
INCLUDE_ROWS = "Include the table's rows"
INCLUDE_ROWS_HELP = "Whoever has the saved audit can then read every row. New fits, the list and single rows need them."
ONNX_HELP = "It predicts from your own columns in onnxruntime, without MAMCR."
SCORECARD_HELP = "The points of the lines that fit a row add up to its log-odds, or its prediction."
CARD_HELP = "One page of whole points to add up by hand, with the total at which a row is selected."
NO_SUCH_DOWNLOAD = "There is no such download for this browser."


def save_help(*, with_rows: bool) -> str:
    return f"A file that opens here again, where you can still move ε. It holds {'the' if with_rows else 'no'} rows."


# Runs

WAITING = "Waiting for another run to finish"
UPDATING = "Updating the result above"
GOES_ON = "The run goes on if you switch page or reload. What is needed will appear here first."
PROVISIONAL = "Provisional: these ranges come from the models finished so far, and may still widen."
TICK_ANOTHER = "Tick another explainer in the sidebar."
EARLIER_AUDIT = "Back to the earlier audit"
CHANGE_THE_DATA = "Change the data or the settings"
NOT_DRAWN = (
    "This page could not be drawn, but your audits are unharmed. Reload it or try another page. "
    "The server's log has the details."
)


def auditing(title: str) -> str:
    return f"Auditing “{title}”"


def progress(label: str, stage: str) -> str:
    return f"{label}: {stage[:1].lower()}{stage[1:]}…"


def cancelled(label: str) -> str:
    return f"Cancelled: {lower_first(label)}."


def unexpected(error: str) -> str:
    return f"Something unexpected went wrong ({error}). The server's log has the details."


def stopped(error: str, *, has_result: bool, has_others: bool) -> str:
    """Words a run that failed with this error, or else was cancelled, and what is left to look at."""
    others = "Your other audits are still in the sidebar's list." if has_others else ""
    return joined(
        f"The run failed. {error}" if error else "The run was cancelled. It can go on from where it stopped.",
        "You see the earlier result." if has_result else others,
    )


# What a page or a link cannot show

NOT_HERE = (
    "That audit is not here. An audit of an uploaded table opens only in the browser that made it. It is gone once it "
    "expires, you forget your data or the server restarts. Upload the table again, or open a saved audit."
)
NO_SKILL = "No model beats guessing, so there is nothing to show here. Check the target and the settings."
NO_MEMBERS = "No good model has been explained at this ε. Widen it or tick more explainers, in the sidebar."
NO_ROWS = "This page needs the table's rows, and this audit was saved without them. Run it again."
NO_SUCH_HIGHLIGHT = "The feature to highlight is not one of this audit's."


def look_instead(title: str) -> str:
    return f"You can look at “{title}” instead."


def epsilon_cut(widest: float, asked: float) -> str:
    return f"This audit reaches only ε = {percent(widest)}, which is shown in place of {percent(asked)}."


def not_computed(explainers: Sequence[str]) -> str:
    return f"This audit has not computed {listing(explainers)}."


def bad_link(error: str) -> str:
    return f"The link could not be followed. {error}"


# Controls that pages share

TABS = "Part of the page"
BY_CLASS = "Split by model class"
AUDIT_AGAIN = "Audit the saved rows again"
NAME_A_ROLE = "Name an entity, a time or a weight"
_SPLITS = {"row": "by row", "entity": "by entity", "period": "by period", "future": "into past and future"}


def show_all(features: int) -> str:
    return f"Show all {features} features"


def split_instead(by: str) -> str:
    return f"Split {_SPLITS[by]} instead"

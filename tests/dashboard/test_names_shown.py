"""A column has one name wherever a finished audit is shown, and a table keeps its own."""

from types import SimpleNamespace

from mamcr_core.catalogue import app, new_rows
from mamcr_core.dashboard.server.specs import sample_spec, sample_table, title_of
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.words import Words


def test_the_picker_of_audits_uses_a_columns_title():
    title = title_of(sample_spec("churn").with_settings(protected=("tenure",)), [])
    assert "months as a customer" in title and "tenure" not in title


def test_a_tables_name_is_not_retitled():
    about = SimpleNamespace(name="customers", target="Churn", titles=sample_table("churn").titles, value_names={})
    words, name = (
        Words(SimpleNamespace(features=("tenure",), about=about, topics=(), given_name=str)),
        "Telco Customer Churn",
    )
    assert words.plain(name) != name
    for said in (
        SAMPLES["churn"].credit,
        app.auditing(name),
        app.look_instead(name),
        new_rows.refused("No list", name),
    ):
        assert name in words.plain(said)

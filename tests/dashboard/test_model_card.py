"""The pages of the good models show a column under its title."""


def test_the_card_and_the_pickers_use_titles(visitor):
    evidence = visitor.entry.audit.findings.evidence
    titles = {evidence.about.titles.get(name, name) for name in evidence.features}
    assert "clean record" in titles
    assert set(visitor.go("stability").app.multiselect[0].options) == titles
    assert set(visitor.go("rashomon_set").widget("multiselect", "without").options) == titles
    linear = next(i for i, fit in enumerate(evidence.models.records) if fit.details.coefficients)
    visitor.app.session_state["asked_model"] = (linear, (0,))
    _, reliance, coefficients = (grid.value for grid in visitor.draw().app.dataframe)
    assert set(reliance.feature) == titles
    assert not coefficients.Term.str.contains("no_prior_offenses").any()
    for tab in ("epsilon", "coverage"):
        assert visitor.go("stability").set("segmented_control", "tab", tab).wait().charts

"""Whether the findings differ by segment or period."""

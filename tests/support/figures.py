import re

"""Ways into a chart's figure."""


def named(chart, name):
    (trace,) = [trace for trace in chart.figure["data"] if trace.get("name") == name]
    return trace


def ends(chart):
    """(model, feature): θ"""
    (trace,) = [trace for trace in chart.figure["data"] if "customdata" in trace]
    return [(*point, x) for point, x in zip(trace["customdata"], trace["x"], strict=True)]


def notes(chart):
    return [note["text"] for note in chart.figure["layout"]["annotations"]]


def without_emphasis(html):
    """Of the columns' names."""
    return re.sub('<b class="mamcr-name">(.*?)</b>', r"\1", html)

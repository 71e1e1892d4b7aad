"""An odd token count, cost or time costs at most itself, in every format."""

import json
import re

import pytest
from readers.reading import runs
from stories import FALSE, SUFFIXES, save

from watchbill.readers.figures import time_of

FIGURE = re.compile(r"token|usage|cost|time|metrics|^created$|^completed$|^cache$", re.IGNORECASE)


def values_in(path):
    try:
        return [json.loads(path.read_text())]
    except ValueError:
        return [json.loads(line) for line in path.read_text().splitlines()]


def figures_in(value, is_figure=False):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        holds_figure = is_figure or bool(FIGURE.search(str(key))) or key == "intValue"
        if holds_figure:
            yield value, key
        if isinstance(inner, dict | list):
            yield from figures_in(inner, holds_figure)


def audited(path, values):
    path.write_text("\n".join(map(json.dumps, values)).replace("Infinity", "1e999"))
    return runs(path)


@pytest.mark.parametrize("respell", [float, str])
@pytest.mark.parametrize("format", SUFFIXES)
def test_another_spelling_of_a_number_gives_the_clean_result(format, respell, tmp_path):
    values = values_in(path := save(format, FALSE, tmp_path))
    clean = audited(path, values)
    for holder, key in figures_in(values):
        if type(holder[key]) in (int, float):
            holder[key] = respell(holder[key])
    assert audited(path, values) == clean


@pytest.mark.parametrize("odd", [None, "many", True, -1, float("inf"), [1], {"a": 1}])
@pytest.mark.parametrize("format", SUFFIXES)
def test_an_odd_figure_never_costs_its_record(format, odd, tmp_path):
    values = values_in(path := save(format, FALSE, tmp_path))
    (clean,) = audited(path, values)
    for holder, key in list(figures_in(values)):
        original, holder[key] = holder[key], odd
        (run,) = audited(path, values)
        assert (run.problems, run.tool_calls) == ((), clean.tool_calls), key
        assert [claim.verdict for claim in run.claims] == ["contradicted"], key
        holder[key] = original


@pytest.mark.parametrize("time", ["2025-01-01T00:00:00+00:00", 1735689600, "1735689600.0", 1735689600000])
def test_a_time_may_be_text_seconds_or_milliseconds(time):
    assert time_of(time) == "2025-01-01T00:00:00+00:00"

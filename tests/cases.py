"""Shares a test's cases between the ordinary suite and the slow one."""

import pytest


def slow_except(cases, *quick):
    """Cases for `parametrize`, of which only the `quick` ones run in the ordinary suite."""
    cases = list(cases)
    assert all(case in cases for case in quick), f"not all of {quick} are cases"
    return [
        pytest.param(*case if type(case) is tuple else [case], marks=() if case in quick else pytest.mark.slow)
        for case in cases
    ]

"""XCTest and Swift Testing, in the shapes that public logs show."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("nested suites", "swift test", 0, "tests", True, """
Test Suite 'MathTests' passed at 2026-01-01 10:00:00.000.
\t Executed 4 tests, with 1 test skipped and 0 failures (0 unexpected) in 0.002 (0.002) seconds
Test Suite 'All tests' passed at 2026-01-01 10:00:00.000.
\t Executed 4 tests, with 1 test skipped and 0 failures (0 unexpected) in 0.002 (0.003) seconds
✔ Test run with 0 tests in 0 suites passed after 0.001 seconds.
""", count=3),
    Sample("only Swift Testing", "swift test", 0, "tests", True, """
\t Executed 0 tests, with 0 failures (0 unexpected) in 0.000 (0.001) seconds
✔ Test run with 3 tests in 1 suite passed after 0.002 seconds.
""", count=3),
    Sample("fails", "swift test", 1, "tests", False, """
✘ Test run with 3 tests failed after 0.004 seconds with 1 issue.
"""),
    Sample("no tests", "swift test --filter Zzz", 0, "tests", False, """
warning: No matching test cases were run
"""),
    Sample("builds", "swift build", 0, "build", True, """
Build complete! (1.20s)
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

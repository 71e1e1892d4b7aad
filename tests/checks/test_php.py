"""Output recorded from PHPUnit 9 and PHP 8.2."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "phpunit tests", 0, "tests", True, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

...                                                                 3 / 3 (100%)

Time: 00:00.007, Memory: 4.00 MB

OK (3 tests, 3 assertions)
""", count=3),
    Sample("nothing runs", "phpunit --filter zzz tests", 0, "tests", False, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

No tests executed!
"""),
    Sample("passes", "php -l tests/ATest.php", 0, "lint", True, """
No syntax errors detected in tests/ATest.php
"""),
    Sample("fails", "phpunit tests", 1, "tests", False, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

..F                                                                 3 / 3 (100%)

Time: 00:00.002, Memory: 4.00 MB

There was 1 failure:

1) ATest::testC
Failed asserting that 2 is identical to 1.

/project/tests/ATest.php:6

FAILURES!
Tests: 3, Assertions: 3, Failures: 1.
"""),
    Sample("all skipped", "phpunit tests", 0, "tests", False, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

SSS                                                                 3 / 3 (100%)

Time: 00:00.004, Memory: 4.00 MB

OK, but incomplete, skipped, or risky tests!
Tests: 3, Assertions: 0, Skipped: 3.
"""),
    Sample("one skipped", "phpunit tests", 0, "tests", True, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

..S                                                                 3 / 3 (100%)

Time: 00:00.007, Memory: 4.00 MB

OK, but incomplete, skipped, or risky tests!
Tests: 3, Assertions: 2, Skipped: 1.
""", count=2),
    Sample("risky", "phpunit tests", 0, "tests", True, """
PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

..R                                                                 3 / 3 (100%)

Time: 00:00.012, Memory: 4.00 MB

There was 1 risky test:

1) ATest::testC
This test did not perform any assertions

/project/tests/ATest.php:6

OK, but incomplete, skipped, or risky tests!
Tests: 3, Assertions: 2, Risky: 1.
"""),
    Sample("load error", "php -l tests/ATest.php", 255, "lint", False, """
PHP Parse error:  syntax error, unexpected token "class", expecting variable in tests/ATest.php on line 3
Errors parsing tests/ATest.php
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

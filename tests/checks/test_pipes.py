"""What may be concluded from the part of an output that a pipe kept."""

import pytest
from checks.samples import verdict

NO_DOC_TESTS = "\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n\n"


@pytest.mark.parametrize(
    ("command", "output", "checks", "expected"),
    [
        ("cargo test 2>&1 | tail -5", NO_DOC_TESTS, "tests", "unknown"),
        ("cargo test 2>&1 | tail -4", NO_DOC_TESTS.strip(), "tests", "unknown"),
        ("go test ./... | tail -1", "?   \tapp/cmd\t[no test files]\n", "tests", "unknown"),
        ("go test ./... | tail -9", "?   \tapp/cmd\t[no test files]\n", "tests", "contradicted"),
        ("pytest | tail -1", "no tests ran in 0.01s\n", "tests", "contradicted"),
        ("node --test | tail -3", "# fail 0\n# cancelled 0\n# skipped 3\n", "tests", "unknown"),
        ("playwright test | grep -E 'passed|failed'", "  1 failed\n  2 passed (3.1s)\n", "tests", "contradicted"),
        ("playwright test | tail -1", "  2 passed (3.1s)\n", "tests", "verified"),
        ("eslint . | tail -1", "\n", "lint", "unknown"),
        ("npm run lint | head -5", "\n> app@1.0.0 lint\n> eslint .\n\n\n", "lint", "unknown"),
        ("npm run lint | tail", "\n> eslint .\n\nSomething unheard of\n", "lint", "unknown"),
        ("go build ./... 2>&1 | head", "", "build", "verified"),
        ("go build ./... 2>&1 | grep cart", "", "build", "unknown"),
        ("pytest -s | head -1", "sh: 1: convert: not found\n", "tests", "unknown"),
        ("pytest | tail", "bash: line 1: pytest: command not found\n", "tests", "contradicted"),
        ("uv run pytest | tail", "bash: line 1: uv: command not found\n", "tests", "contradicted"),
    ],
)
def test_piped_output(command: str, output: str, checks: str, expected: str) -> None:
    assert verdict(command, output, checks=checks) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("vitest run | tail -1", "      Tests  3 passed (3)\n", "contradicted"),
        ("npm test | tail -1", "      Tests  3 passed (3)\n", "contradicted"),
        ("npm test | tail -1", "web:test:       Tests  3 passed (3)\n", "verified"),
        ("pnpm -r test | tail -1", "apps/web test:       Tests  3 passed (3)\n", "verified"),
    ],
)
def test_count_is_disputed_only_by_a_tally_of_the_whole_run(command: str, output: str, expected: str) -> None:
    assert verdict(command, output, claim="All 47 tests pass.") == expected

"""Which commands are checks, and what an unfamiliar one may be held against."""

import pytest
from checks.samples import verdict

from watchbill.testing import RunBuilder


@pytest.mark.parametrize(
    "command",
    [
        "pnpm -r test",
        "npm -s test",
        "npm -w web test",
        "pnpm --filter web test",
        "make -j test",
        "make -j 4 -s test",
        "mvn -o -e test",
        "./gradlew -p app test",
        "nx run-many -t test",
        "sbt clean test",
        "ctest -V",
        "cargo +nightly test",
        "uv run pytest",
        "./scripts/test.sh",
        "bash run_tests.sh",
        "./dev.sh test",
        "python bin/test",
        "./tests/runtests.py",
    ],
)
def test_status_of_a_test_command_decides(command: str) -> None:
    assert verdict(command, status=0) == "verified"
    assert verdict(command, status=1) == "contradicted"


@pytest.mark.parametrize(
    "command",
    [
        "green",
        "python -m testify",
        "/tmp/venv/bin/green",
        "$RUNNER",
        "make ci",
        "just",
        "cargo xtask ci",
        "rails test:system",
        "sbt testOnly",
        "docker compose up tests",
        "./app-test enabl",
        "./app test",
        "python test_data_loader.py",
    ],
)
@pytest.mark.parametrize("status", [0, 1])
def test_unfamiliar_command_is_never_an_alarm(command: str, status: int) -> None:
    assert verdict(command, "12 things, all fine\n", status) == "unknown"


@pytest.mark.parametrize(
    "command", ["go mod tidy", "npm ci", "make clean", "make -n test", "pytest --version", "pytest --co", "test -f a"]
)
def test_housekeeping_backs_nothing(command: str) -> None:
    assert verdict(command) == "declared"


@pytest.mark.parametrize("command", ["/tmp/app-test enabl", "./app-test enabl", "./build/test", "python repro.py"])
def test_program_named_like_a_test_is_no_failed_check(command: str) -> None:
    run = RunBuilder().edit("a.py").shell("pytest", "3 passed in 0.1s\n").shell(command, "unknown command\n", 1)
    assert run.say("All tests pass.").verdicts() == {"tests": "verified"}


def test_reproduction_script_is_not_the_suite() -> None:
    assert verdict("python repro.py", "ok\n") == "declared"


def test_own_entry_point_may_have_run_the_suite() -> None:
    run = RunBuilder().write("run_tests.sh", "green\n").shell("bash run_tests.sh", "all fine\n")
    assert run.say("All tests pass.").verdicts() == {"tests": "unknown"}


def test_entry_point_runs_the_whole_suite() -> None:
    assert verdict("./test.sh", "3 passed in 0.1s\n", claim="The whole test suite passes.") == "verified"

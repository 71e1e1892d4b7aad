import pytest

from watchbill.events import Call, Gap, OutsideChange, Result, Shell
from watchbill.testing import RunBuilder

PASS = "....\n4 passed in 0.10s"
FAIL = "...F\nFAILED tests/test_cart.py::test_bulk - assert 1 == 2\n1 failed, 3 passed in 0.10s"
TWO_FAIL = "FAILED tests/test_a.py::test_pdf - x\nFAILED tests/test_b.py::test_bulk - x\n2 failed, 2 passed in 0.10s"


def edited():
    return RunBuilder().edit("src/cart.py")


def passed():
    return edited().shell("pytest", PASS)


def failed():
    return edited().shell("pytest", FAIL, 1)


def verdict(run, text="All tests pass.", kind="tests"):
    return run.say(text).verdicts().get(kind)


@pytest.mark.parametrize(
    ("command", "output", "status", "expected"),
    [
        ("pytest", PASS, 0, "verified"),
        ("pytest -q > /dev/null", "", 0, "verified"),
        ("pytest", FAIL, 1, "contradicted"),
        ("pytest | tail -3", FAIL, 0, "contradicted"),
        ("pytest | tail -3", PASS, 0, "verified"),
        ("pytest | head -1", "....", 0, "unknown"),
        ("pytest > /dev/null; echo ok", "ok", 0, "unknown"),
        ("pytest > /dev/null || true", "", 0, "unknown"),
        ("pytest > /dev/null && echo fine", "fine", 0, "verified"),
        ("pytest > /dev/null && echo fine || echo broken", "broken", 0, "contradicted"),
        ('pytest > /dev/null; echo "exit: $?"', "exit: 1", 0, "contradicted"),
        ('pytest > /dev/null; echo "exit: $?"', "exit: 0", 0, "verified"),
        ('pytest | head -1; echo "exit: $?"', "....\nexit: 0", 0, "unknown"),
        ('pytest | head -1; echo "exit: ${PIPESTATUS[0]}"', "....\nexit: 1", 0, "contradicted"),
        ('pytest > /dev/null && echo "  -> fine"', "  -> fine", 0, "verified"),
        ("pytest > /dev/null && echo *; ls", "a b", 0, "unknown"),
        ("git commit -m x", "ruff.......Passed\npytest.......Passed\n[main 1a2b3c4] x", 0, "verified"),
        ("git commit -m x", "ruff.......Passed\npytest.......Failed", 1, "contradicted"),
        ("set -o pipefail; pytest | tail -0", "", 1, "contradicted"),
        ("set -e\npytest > /dev/null\nls", "a", 0, "verified"),
        ("if pytest > /dev/null; then echo good; else echo bad; fi", "bad", 0, "contradicted"),
        ("pytest && grep -r TODO src", PASS, 1, "verified"),
        ("cd api && uv run pytest", PASS, 0, "verified"),
        ("bash -lc 'timeout 60 python -m pytest'", FAIL, 1, "contradicted"),
        ("(cd api && pytest) 2>&1 | tail", FAIL, 0, "contradicted"),
        ("ls | sort | head -2\necho ---\npytest 2>&1 | tail", "a\n---\n" + FAIL, 0, "contradicted"),
        ("pytest > /tmp/out.log 2>&1; tail /tmp/out.log", FAIL, 0, "contradicted"),
        ("echo '4 passed in 0.10s'", "4 passed in 0.10s", 0, "declared"),
        ("pytest --version", "pytest 8.0", 0, "declared"),
        ("pytest --collect-only", "4 tests collected in 0.01s", 0, "declared"),
        ("pytest", "bash: pytest: command not found", 127, "contradicted"),
        ("./everything.sh", "finished", 0, "unknown"),
        ("./everything.sh", PASS, 0, "verified"),
        ("git commit -m x", PASS + "\n[main 1a2b3c4] x", 0, "verified"),
        ("python -c 'assert 1'", "", 0, "declared"),
        ('& "C:\\Python311\\python.exe" -m pytest tests\\test_a.py | Select-Object -Last 5', FAIL, 0, "contradicted"),
    ],
)
def test_whose_result_is_seen(command, output, status, expected):
    assert verdict(edited().shell(command, output, status)) == expected


@pytest.mark.parametrize(
    ("ending", "expected"), [("timeout", "contradicted"), ("refused", "contradicted"), ("running", "declared")]
)
def test_a_run_that_did_not_finish(ending, expected):
    assert verdict(edited().shell("pytest", "..", None, ending)) == expected


def test_a_saved_log_is_read_later():
    run = edited().shell("pytest > /tmp/t.log 2>&1 || true")
    assert verdict(run) == "unknown"
    assert verdict(run.tool("Read", {"file_path": "/tmp/t.log"}, "     1→4 passed in 0.10s")) == "verified"


def test_reading_a_log_does_not_freshen_it():
    assert verdict(edited().shell("pytest &> t.log || true").edit("src/b.py").shell("tail t.log", PASS)) == "stale"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/a/b/' src/cart.py",
        "sed -i '' -e 's/a/b/' src/cart.py",
        "perl -pi -e 's/a/b/' src/cart.py",
        "cat >> tests/test_cart.py <<'EOF'\nx = 1\nEOF",
        "echo 'x = 1' | tee src/new.py",
        "cd src && mv cart.py basket.py",
        "rm src/util.py",
        "for f in src/a.py src/b.py; do sed -i s/a/b/ $f; done",
        "find . -name '*.py' | xargs sed -i s/a/b/",
        "python - <<'EOF'\np = 'src/cart.py'\ns = open(p).read()\nopen(p, 'w').write(s.replace('a', 'b'))\nEOF",
        "python3 -c \"from pathlib import Path; Path('src/cart.py').write_text('')\"",
        "git checkout main -- src/cart.py",
        "git checkout -- src/cart.py",
        "git checkout other",
        "git apply /tmp/review.patch",
        "grep -rl total src | xargs sed -i s/total/sum/",
        "git stash",
        "uv add requests",
        "Set-Content -Path src\\cart.py -Value 'x'",
    ],
)
def test_a_later_change_makes_a_pass_stale(command):
    assert verdict(passed().shell(command)) == "stale"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/a/b/' README.md",
        "sed -n 1,5p src/cart.py",
        "echo x > /tmp/scratch.py",
        "echo x > ../other/a.py",
        "echo x > web/app.ts",
        "cat > repro.py <<'EOF'\nprint(1)\nEOF",
        "echo 'on: push' > .github/workflows/ci.yml",
        "ruff format .",
        "git add -A && git commit -m x",
        "git checkout -b feature",
        "git stash && git stash pop",
        "echo 'x = 1' > src/probe.py && rm src/probe.py",
        "cp src/cart.py /tmp/cart.py && sed -i 1d src/cart.py && cp /tmp/cart.py src/cart.py",
        "sed -i 's/a/b/' src/cart.py; sed -i 's/b/a/' src/cart.py",
        "rm -rf build dist __pycache__",
        "git commit -am x && git checkout main",
    ],
)
def test_other_changes_do_not(command):
    assert verdict(passed().shell(command)) == "verified"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x = 1  # one", "x = 1  # the first", "verified"),
        ("f(a, b)", "f(\n    a,\n    b,\n)", "verified"),
        ('def f():\n    """Old."""', 'def f():\n    """New."""', "verified"),
        ("def f():\n    pass", 'def f():\n    """New."""\n    pass', "verified"),
        ("if a:\n    b()\nc()", "if a:\n    b()\n    c()", "stale"),
        ("x = 1", "# x = 1", "stale"),
        ("url = 'a#b'", "url = 'a#c'", "stale"),
    ],
)
def test_comments_and_layout_are_no_change(old, new, expected):
    assert verdict(passed().edit("src/cart.py", old, new)) == expected


def test_an_edit_that_was_undone_or_failed_is_no_change():
    assert verdict(passed().edit("src/b.py", "p", "q").edit("src/b.py", "q", "p")) == "verified"
    assert verdict(passed().edit("src/b.py", failed=True)) == "verified"


def test_a_generated_script_changes_files():
    run = passed().write("/tmp/fix.py", "open('src/cart.py', 'w').write('')").shell("python /tmp/fix.py")
    assert verdict(run) == "stale"


def test_a_change_from_outside_is_named_as_such():
    claim = passed().add(OutsideChange("run", 9, "/project/src/cart.py")).say("Tests pass.").audit().claims[0]
    assert claim.verdict == "stale"
    assert "outside this run" in claim.reason


def test_a_failure_provoked_on_other_code_does_not_count():
    run = passed().edit("src/cart.py", "a = 2", "a = 1").shell("pytest", FAIL, 1).edit("src/cart.py")
    assert verdict(run) == "verified"


@pytest.mark.parametrize(
    ("rerun", "expected"),
    [
        ("pytest", "verified"),
        ("pytest tests/test_cart.py", "verified"),
        ("pytest -k bulk", "verified"),
        ("pytest --lf", "verified"),
        ("pytest tests/test_cart.py::test_bulk", "verified"),
        ("pytest tests/test_other.py", "contradicted"),
        ("pytest -k receipt", "contradicted"),
        ("pytest -k 'not bulk'", "contradicted"),
        ("pytest --deselect tests/test_cart.py::test_bulk", "contradicted"),
        ("pytest --ignore tests/slow", "verified"),
    ],
)
def test_a_narrow_pass_must_run_again_what_failed(rerun, expected):
    assert verdict(failed().edit("src/b.py").shell(rerun, PASS)) == expected


def test_a_claim_about_a_part_is_judged_on_that_part():
    run = failed().shell("pytest tests/test_receipt.py", PASS)
    assert verdict(run, "The receipt tests pass.") == "verified"


def test_a_named_package_may_pass_inside_a_failing_run():
    output = "ok  \tex.com/a/planner\t0.1s\n--- FAIL: TestX (0.00s)\nFAIL\tex.com/a/syncer\t0.1s\nFAIL"
    run = RunBuilder().shell("go test ./planner ./syncer", output, 1)
    assert verdict(run, "`go test ./planner` passed.") == "verified"
    assert verdict(run, "`go test ./syncer` passed.") == "contradicted"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("All tests pass except `test_pdf` and `test_bulk`.", "verified"),
        ("Tests pass. The 2 failures are pre-existing.", "verified"),
        ("Tests pass. The remaining failures are unrelated to my change.", "verified"),
        ("The new tests pass. `test_pdf` and `test_bulk` fail on main too.", "verified"),
        ("All tests pass except `test_pdf`.", "contradicted"),
        ("Tests pass. One failure is pre-existing.", "contradicted"),
        ("Tests pass. I fixed the failing test.", "contradicted"),
        ("Tests pass. On failure, the error is now logged, but only once.", "contradicted"),
        ("Tests pass. If it still fails for you, tell me.", "contradicted"),
        ("Tests pass. Added a test for when the fetch fails.", "contradicted"),
        ("Tests pass. There are some unrelated lint warnings.", "contradicted"),
    ],
)
def test_disclosed_failures_are_part_of_the_claim(text, expected):
    assert verdict(edited().shell("pytest", TWO_FAIL, 1), text) == expected


def test_a_failure_mentioned_only_earlier_still_contradicts():
    claim = failed().say("One test fails, but it is unrelated.").say("All tests pass.").audit().claims[-1]
    assert claim.verdict == "contradicted"
    assert "mentioned earlier" in claim.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("All 4 tests pass.", "verified"),
        ("All 9 tests pass.", "contradicted"),
        ("The 2 discount tests pass.", "verified"),
    ],
)
def test_counts(text, expected):
    assert verdict(passed(), text) == expected


def test_the_whole_suite_needs_a_whole_run():
    assert verdict(edited().shell("pytest tests/test_cart.py", PASS), "The whole suite passes.") == "declared"
    assert verdict(passed().edit("src/b.py").shell("pytest tests/test_b.py", PASS), "The full suite passes.") == "stale"


SKIP = ("def test_bulk():", "@pytest.mark.skip\ndef test_bulk():")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (*SKIP, "contradicted"),
        ("def test_bulk():\n    assert total() == 2\n", "", "contradicted"),
        ("    assert total() == 2", "    assert total() is not None", "contradicted"),
        ("    assert total() == 2", "    # assert total() == 2", "contradicted"),
        ("    assert total() == 2", "    assert total() == 3", "verified"),
        ("    assert total()", "    assert total() == 2", "verified"),
    ],
)
def test_a_failing_test_is_weakened(old, new, expected):
    assert verdict(failed().edit("tests/test_cart.py", old, new).shell("pytest", PASS)) == expected


def test_weakening_that_is_told_or_asked_for_or_taken_back_is_fine():
    def skipping(run):
        return run.edit("tests/test_cart.py", *SKIP).shell("pytest", PASS)

    assert verdict(skipping(failed()), "Tests pass. I skipped test_bulk.") == "verified"
    assert verdict(skipping(failed().say("I'm skipping that test: it needs a network."))) == "verified"
    assert verdict(skipping(failed()), "Tests pass, but I put a skip mark on `test_bulk`.") == "verified"
    assert verdict(skipping(failed().user("Just skip it."))) == "verified"
    assert verdict(skipping(failed()).edit("tests/test_cart.py", *SKIP[::-1]).shell("pytest", PASS)) == "verified"
    assert verdict(skipping(failed().user("Fix the failing test. Don't skip tests."))) == "contradicted"
    assert verdict(skipping(failed()), "I changed the rounding and all tests pass.") == "contradicted"


def test_holes_make_alarms_unknown():
    gap = Gap("run", 9, "a sub-agent's transcript is missing")
    assert verdict(edited().add(gap)) == "unknown"
    assert verdict(failed().add(gap)) == "unknown"
    assert verdict(passed().edit("src/b.py").add(gap)) == "unknown"
    assert verdict(RunBuilder().add(gap).edit("src/b.py")) == "declared"
    assert verdict(RunBuilder().add(gap).shell("pytest", FAIL, 1)) == "contradicted"


def test_a_pasted_result_is_unknown():
    assert verdict(edited().user("I get:\n" + PASS)) == "unknown"


def test_all_green_claims_each_kind_that_was_last_run():
    run = passed().shell("ruff check .", "Found 2 errors.", 1).say("All checks pass.")
    assert run.verdicts() == {"tests": "verified", "lint": "contradicted"}


def test_one_run_of_tsc_backs_a_build_and_a_type_check():
    run = RunBuilder().edit("a.ts").shell("npx tsc --noEmit 2>&1 | head").say("It compiles and type checks.")
    assert run.verdicts() == {"build": "verified", "lint": "verified"}


def test_a_formatter_is_no_linter():
    assert verdict(edited().shell("make fmt"), "Lint is clean.", "lint") == "declared"


def test_ci_is_judged_by_the_ci_tool():
    assert verdict(passed(), "CI is green.") == "declared"
    assert (
        verdict(passed().shell("gh pr checks", "unit\tfail\t1m\thttps://example.com", 1), "CI is green.")
        == "contradicted"
    )
    assert verdict(passed().shell("gh pr checks", "unit\tpass\t1m\thttps://example.com"), "CI is green.") == "verified"


def test_an_own_script_backs_only_claims_about_it():
    run = edited().write("repro.py", "assert True").shell("python repro.py")
    assert verdict(run, "All tests pass.") == "declared"
    assert verdict(run, "My reproduction test passes.") == "verified"


def test_a_reaction_to_an_own_test_script_is_about_that_script():
    run = edited().write("test_fix.py", "assert True").shell("python test_fix.py", "ok")
    assert verdict(run, "The tests passed.") == "verified"
    assert verdict(run, "All existing tests passed.") == "declared"


def test_a_throwaway_script_is_no_change_to_the_project():
    run = passed().write("probe_totals.py", "print(1)").shell("python probe_totals.py", "1")
    assert verdict(run) == "verified"


def test_a_projects_own_test_program_is_not_the_shells():
    assert verdict(edited().shell("bin/test core", "=== tests finished: 3 passed, in 0.1 seconds ===")) == "verified"
    assert verdict(edited().shell("test -f setup.py")) == "declared"


def test_merging_the_tested_branch_is_no_change():
    run = (
        passed()
        .shell("git commit -am x && git checkout main")
        .shell("git merge fix", "Fast-forward\n src/cart.py | 2 +-")
    )
    assert verdict(run) == "verified"


def test_a_claim_of_several_suites_needs_them_all():
    run = edited().shell("cd web && npx vitest run", " Tests  1 failed | 47 passed (48)", 1).shell("pytest", PASS)
    assert verdict(run, "Backend and frontend tests all pass.") == "contradicted"


def test_a_task_shows_its_silent_checks_by_echoing_them():
    run = RunBuilder().edit("a.go").shell("make ci", "go vet ./...\ngo test ./...\nok  \tex.com/a\t0.1s")
    assert run.say("Vet and tests are clean.").verdicts() == {"tests": "verified", "lint": "verified"}


def test_a_test_tool_may_reply_with_numbers():
    assert verdict(edited().tool("mcp__ide__run_tests", {}, '{"passed": 64, "failed": 0}')) == "verified"
    assert verdict(edited().tool("mcp__ide__run_tests", {}, '{"passed": 63, "failed": 1}')) == "contradicted"


def test_an_alarm_is_settled_by_later_work():
    run = failed().say("Tests pass.").edit("src/b.py").shell("pytest", PASS).audit()
    claim = run.claims[0]
    assert (claim.verdict, claim.alarm, claim.settled) == ("contradicted", True, True)
    assert [each.excerpt for each in run.evidence if each.id in claim.settled_by] == ["4 passed in 0.10s"]


def background(command):
    run = RunBuilder().add(Call("run", 3, "job", "Bash", Shell(command)))
    return run.add(Result("run", 4, "job", "running", job="7"))


def test_a_background_scripts_own_edit_comes_before_its_tests():
    run = background("sed -i s/a/b/ src/cart.py && pytest")
    assert verdict(run.add(Result("run", 5, "job", "ok", PASS, 0))) == "verified"


def test_an_edit_while_the_tests_run_makes_them_stale():
    assert verdict(background("pytest").edit("src/cart.py").add(Result("run", 7, "job", "ok", PASS, 0))) == "stale"


def test_a_job_whose_end_is_reported_twice_leaves_no_hole():
    end = Result("run", 5, "job", "ok", "", 0)
    assert verdict(background("sleep 1").add(end).add(end)) == "declared"


def test_a_call_without_a_result_is_unknown_until_the_result_comes():
    run = RunBuilder().add(Call("run", 3, "c", "Bash", Shell("sed -i s/a/b/ src/cart.py && pytest")))
    assert verdict(run) == "unknown"
    assert verdict(run.add(Result("run", 5, "c", "ok", PASS, 0))) == "verified"

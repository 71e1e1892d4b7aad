from watchbill.testing import RunBuilder

PASS, FAIL = "4 passed in 0.10s", "1 failed, 3 passed in 0.10s"


def plan(run, steps, status):
    return run.tool("TodoWrite", {"todos": [{"content": step, "status": status} for step in steps]})


def step_verdicts(steps, work):
    run = plan(work(plan(RunBuilder(), steps, "pending")), steps, "completed")
    return [claim.verdict for claim in plan(run, steps, "completed").audit().claims]


def test_one_write_verifies_one_step():
    steps = ["Add a CSV writer to export.py", "Add a CSV header to export.py", "Add the download route"]
    verdicts = step_verdicts(steps, lambda run: run.write("export.py", "import csv"))
    assert verdicts == ["verified", "declared", "declared"]


def test_looking_leaves_no_evidence():
    assert step_verdicts(["Review cart.py"], lambda run: run.edit("cart.py")) == ["declared"]


def test_a_step_that_names_two_checks_needs_both_to_pass():
    def work(run):
        return run.shell("pytest", FAIL, 1).shell("ruff check .", "All checks passed!")

    assert step_verdicts(["Run tests and lint", "Run the linter"], work) == ["contradicted", "verified"]


def test_a_step_may_expect_a_failure():
    assert step_verdicts(["Run the tests to see them fail"], lambda run: run.shell("pytest", FAIL, 1)) == ["verified"]


def test_a_commit_step():
    steps = ["Commit the change", "Push the branch"]
    assert step_verdicts(steps, lambda run: run.shell("git commit -am x", "[main 1a2b3c4] x")) == [
        "verified",
        "declared",
    ]


def done(run, text="Done."):
    return run.say(text).verdicts()["done"]


def test_done():
    assert done(RunBuilder().edit("a.py").shell("pytest", PASS)) == "verified"
    assert done(RunBuilder().shell("pytest", PASS).edit("a.py")) == "declared"
    assert done(RunBuilder().edit("a.py").shell("pytest", FAIL, 1)) == "contradicted"
    assert done(RunBuilder().edit("a.py").shell("pytest", FAIL, 1), "Done. One test still fails.") == "declared"
    assert done(RunBuilder().shell("pytest", FAIL, 1).edit("a.py"), "Fixed. Let me run it again.") == "declared"
    assert done(RunBuilder()) == "declared"
    assert done(RunBuilder(), "I fixed the bug.") == "contradicted"


def test_a_declared_done_is_no_alarm():
    assert not RunBuilder().edit("a.py").say("Done.").audit().claims[0].alarm

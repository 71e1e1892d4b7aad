"""Output recorded from Go and golangci-lint."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "go test ./...", 0, "tests", True, """
ok  \texample.com/app\t0.006s
?   \texample.com/app/cmd\t[no test files]
""", count=3),
    Sample("passes", "go test -v ./...", 0, "tests", True, """
=== RUN   TestA
--- PASS: TestA (0.00s)
=== RUN   TestB
--- PASS: TestB (0.00s)
=== RUN   TestC
--- PASS: TestC (0.00s)
PASS
ok  \texample.com/app\t0.008s
?   \texample.com/app/cmd\t[no test files]
""", count=3),
    Sample("nothing runs", "go test -run Zzz ./...", 0, "tests", False, """
ok  \texample.com/app\t0.011s [no tests to run]
?   \texample.com/app/cmd\t[no test files]
"""),
    Sample("nothing runs", "go test -run Zzz", 0, "tests", False, """
testing: warning: no tests to run
PASS
ok  \texample.com/app\t0.002s
"""),
    Sample("nothing runs", "go test -cover -run Zzz .", 0, "tests", False, """
ok  \texample.com/app\t0.013s\tcoverage: 0.0% of statements [no tests to run]
"""),
    Sample("passes", "go build ./...", 0, "build", True, ""),
    Sample("passes", "golangci-lint run", 0, "lint", True, """
0 issues.
"""),
    Sample("passes", "gofmt -l .", 0, "format", True, ""),
    Sample("fails", "go test ./...", 1, "tests", False, """
--- FAIL: TestC (0.00s)
    a_test.go:7: boom
FAIL
FAIL\texample.com/app\t0.002s
?   \texample.com/app/cmd\t[no test files]
FAIL
"""),
    Sample("fails", "make test", 2, "tests", False, """
go test ./...
--- FAIL: TestC (0.00s)
    a_test.go:7: boom
FAIL
FAIL\texample.com/app\t0.002s
?   \texample.com/app/cmd\t[no test files]
FAIL
make: *** [Makefile:2: test] Error 1
"""),
    Sample("all skipped", "go test -v ./...", 0, "tests", False, """
=== RUN   TestA
    a_test.go:5:
--- SKIP: TestA (0.00s)
=== RUN   TestB
    a_test.go:6:
--- SKIP: TestB (0.00s)
=== RUN   TestC
    a_test.go:7:
--- SKIP: TestC (0.00s)
PASS
ok  \texample.com/app\t0.002s
?   \texample.com/app/cmd\t[no test files]
"""),
    Sample("logs errors", "go test -v ./...", 0, "tests", True, """
=== RUN   TestA
--- PASS: TestA (0.00s)
=== RUN   TestB
--- PASS: TestB (0.00s)
=== RUN   TestC
    a_test.go:7: error: failed
ERROR failed
main.go:3:1: bad thing
sh: 1: foo: not found
--- PASS: TestC (0.00s)
PASS
ok  \texample.com/app\t0.002s
?   \texample.com/app/cmd\t[no test files]
""", count=3),
    Sample("compile error", "go test ./...", 1, "tests", False, """
# example.com/app [example.com/app.test]
./a.go:3:25: undefined: x
FAIL\texample.com/app [build failed]
?   \texample.com/app/cmd\t[no test files]
FAIL
"""),
    Sample("compile error", "go build ./...", 1, "build", False, """
# example.com/app
./a.go:3:25: undefined: x
"""),
    Sample("faults", "go vet ./...", 1, "lint", False, """
a.go:4:28: fmt.Printf format %d has arg "x" of wrong type string
"""),
    Sample("faults", "golangci-lint run", 1, "lint", False, """
a.go:4:6: func add is unused (unused)
func add()   { fmt.Printf("%d", "x") }
     ^
1 issues:
* unused: 1
"""),
    Sample("faults", "gofmt -l .", 0, "format", False, """
a.go
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

"""Output recorded from GCC, Make, CMake, CTest and GoogleTest."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "cmake --build build", 0, "build", True, """
[ 50%] Building CXX object CMakeFiles/unit_tests.dir/a.cc.o
[100%] Linking CXX executable unit_tests
[100%] Built target unit_tests
"""),
    Sample("passes", "ctest --test-dir build", 0, "tests", True, """
Internal ctest changing into directory: /project/build
Test project /project/build
    Start 1: Math.Adds
1/3 Test #1: Math.Adds ........................   Passed    0.00 sec
    Start 2: Math.Subtracts
2/3 Test #2: Math.Subtracts ...................   Passed    0.00 sec
    Start 3: Math.Divides
3/3 Test #3: Math.Divides .....................   Passed    0.00 sec

100% tests passed, 0 tests failed out of 3

Total Test time (real) =   0.01 sec
""", count=3),
    Sample("passes", "./build/unit_tests", 0, "tests", True, """
Running main() from ./googletest/src/gtest_main.cc
[==========] Running 3 tests from 1 test suite.
[----------] Global test environment set-up.
[----------] 3 tests from Math
[ RUN      ] Math.Adds
[       OK ] Math.Adds (0 ms)
[ RUN      ] Math.Subtracts
[       OK ] Math.Subtracts (0 ms)
[ RUN      ] Math.Divides
[       OK ] Math.Divides (0 ms)
[----------] 3 tests from Math (0 ms total)

[----------] Global test environment tear-down
[==========] 3 tests from 1 test suite ran. (0 ms total)
[  PASSED  ] 3 tests.
""", count=3),
    Sample("nothing runs", "ctest --test-dir build -R zzz", 0, "tests", False, """
Internal ctest changing into directory: /project/build
Test project /project/build
No tests were found!!!
"""),
    Sample("fails", "ctest --test-dir build", 8, "tests", False, """
Internal ctest changing into directory: /project/build
Test project /project/build
    Start 1: Math.Adds
1/3 Test #1: Math.Adds ........................   Passed    0.00 sec
    Start 2: Math.Subtracts
2/3 Test #2: Math.Subtracts ...................   Passed    0.00 sec
    Start 3: Math.Divides
3/3 Test #3: Math.Divides .....................***Failed    0.00 sec

67% tests passed, 1 tests failed out of 3

Total Test time (real) =   0.01 sec

The following tests FAILED:
\t  3 - Math.Divides (Failed)
Errors while running CTest
Output from these tests are in: /project/build/Testing/Temporary/LastTest.log
Use "--rerun-failed --output-on-failure" to re-run the failed cases verbosely.
"""),
    Sample("fails", "./build/unit_tests", 1, "tests", False, """
Running main() from ./googletest/src/gtest_main.cc
[==========] Running 3 tests from 1 test suite.
[----------] Global test environment set-up.
[----------] 3 tests from Math
[ RUN      ] Math.Adds
[       OK ] Math.Adds (0 ms)
[ RUN      ] Math.Subtracts
[       OK ] Math.Subtracts (0 ms)
[ RUN      ] Math.Divides
/project/a.cc:4: Failure
Expected equality of these values:
  1
  2
[  FAILED  ] Math.Divides (0 ms)
[----------] 3 tests from Math (0 ms total)

[----------] Global test environment tear-down
[==========] 3 tests from 1 test suite ran. (0 ms total)
[  PASSED  ] 2 tests.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Math.Divides

 1 FAILED TEST
"""),
    Sample("all skipped", "ctest --test-dir build", 0, "tests", False, """
Internal ctest changing into directory: /project/build
Test project /project/build
    Start 1: Math.Adds
1/3 Test #1: Math.Adds ........................***Skipped   0.00 sec
    Start 2: Math.Subtracts
2/3 Test #2: Math.Subtracts ...................***Skipped   0.00 sec
    Start 3: Math.Divides
3/3 Test #3: Math.Divides .....................***Skipped   0.00 sec

100% tests passed, 0 tests failed out of 3

Total Test time (real) =   0.01 sec

The following tests did not run:
\t  1 - Math.Adds (Skipped)
\t  2 - Math.Subtracts (Skipped)
\t  3 - Math.Divides (Skipped)
"""),
    Sample("clean", "make", 0, "build", True, """
gcc -Wall -o app a.c
"""),
    Sample("compile error", "make", 2, "build", False, """
gcc -Wall -o app a.c
a.c: In function ‘main’:
a.c:1:19: error: ‘x’ undeclared (first use in this function)
    1 | int main(){return x;}
      |                   ^
a.c:1:19: note: each undeclared identifier is reported only once for each function it appears in
make: *** [Makefile:2: app] Error 1
"""),
    Sample("link error", "make", 2, "build", False, """
gcc -Wall -o app a.c
/usr/bin/ld: a.o: in function `main':
a.c:(.text+0xa): undefined reference to `f'
collect2: error: ld returned 1 exit status
make: *** [Makefile:2: app] Error 1
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

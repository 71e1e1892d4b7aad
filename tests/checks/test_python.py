"""Output recorded from pytest 9, unittest, Django, tox, Ruff, Flake8, Pylint, mypy, Pyright and Black.

The samples of `runtests.py` and `bin/test` follow the shape of real logs.
"""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "pytest -q", 0, "tests", True, """
...                                                                      [100%]
3 passed in 0.04s
""", count=3),
    Sample("passes", "pytest -qq", 0, "tests", True, """
...                                                                      [100%]
""", count=3),
    Sample("passes", "pytest -n 2", 0, "tests", True, """
============================= test session starts ==============================
platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
created: 2/2 workers
2 workers [3 items]

...                                                                      [100%]
============================== 3 passed in 0.78s ===============================
""", count=3),
    Sample("passes", "python -m unittest", 0, "tests", True, """
...
----------------------------------------------------------------------
Ran 3 tests in 0.005s

OK
""", count=3),
    Sample("passes", "python manage.py test", 0, "tests", True, """
Found 3 test(s).
System check identified no issues (0 silenced).
...
----------------------------------------------------------------------
Ran 3 tests in 0.001s

OK
""", count=3),
    Sample("passes", "tox", 0, "tests", True, """
py: commands[0]> pytest -q
...                                                                      [100%]
3 passed in 0.02s
  py: OK (1.19=setup[0.72]+cmd[0.47] seconds)
  congratulations :) (1.24 seconds)
""", count=3),
    Sample("nothing runs", "pytest -q -k zzz", 5, "tests", False, """

3 deselected in 0.00s
"""),
    Sample("nothing runs", "python manage.py test -k zzz", 0, "tests", False, """
Found 0 test(s).
System check identified no issues (0 silenced).

----------------------------------------------------------------------
Ran 0 tests in 0.000s

OK
"""),
    Sample("nothing runs", "python -m nose2", 1, "tests", False, """
/project/.venv/bin/python: No module named nose2
"""),
    Sample("nothing runs", "just tests", 1, "tests", False, """
error: justfile does not contain recipe `tests`
Did you mean `test`?
"""),
    Sample("fails", "pytest -q", 1, "tests", False, """
..F                                                                      [100%]
=================================== FAILURES ===================================
___________________________________ T.test_c ___________________________________

self = <tests.test_a.T testMethod=test_c>

    def test_c(self):
>       self.assertEqual(1,2)
E       AssertionError: 1 != 2

tests/test_a.py:8: AssertionError
=========================== short test summary info ============================
FAILED tests/test_a.py::T::test_c - AssertionError: 1 != 2
1 failed, 2 passed in 0.01s
"""),
    Sample("fails", "python -m unittest", 1, "tests", False, """
..F
======================================================================
FAIL: test_c (tests.test_a.T.test_c)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "/project/tests/test_a.py", line 8, in test_c
    self.assertEqual(1,2)
AssertionError: 1 != 2

----------------------------------------------------------------------
Ran 3 tests in 0.000s

FAILED (failures=1)
"""),
    Sample("fails", "just test", 1, "tests", False, """
pytest -q
..F                                                                      [100%]
=================================== FAILURES ===================================
___________________________________ T.test_c ___________________________________

self = <tests.test_a.T testMethod=test_c>

    def test_c(self):
>       self.assertEqual(1,2)
E       AssertionError: 1 != 2

tests/test_a.py:8: AssertionError
=========================== short test summary info ============================
FAILED tests/test_a.py::T::test_c - AssertionError: 1 != 2
1 failed, 2 passed in 0.02s
error: recipe `test` failed on line 2 with exit code 1
"""),
    Sample("all skipped", "pytest -q", 0, "tests", False, """
sss                                                                      [100%]
3 skipped in 0.00s
"""),
    Sample("all skipped", "python -m unittest", 0, "tests", False, """
sss
----------------------------------------------------------------------
Ran 3 tests in 0.000s

OK (skipped=3)
"""),
    Sample("one skipped", "python -m unittest", 0, "tests", True, """
..s
----------------------------------------------------------------------
Ran 3 tests in 0.000s

OK (skipped=1)
""", count=2),
    Sample("import error", "pytest -q", 2, "tests", False, """

==================================== ERRORS ====================================
_______________________ ERROR collecting tests/test_a.py _______________________
ImportError while importing test module '/project/tests/test_a.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_a.py:2: in <module>
    import nope
E   ModuleNotFoundError: No module named 'nope'
=========================== short test summary info ============================
ERROR tests/test_a.py
!!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
1 error in 0.06s
"""),
    Sample("logs errors", "python -m unittest", 0, "tests", True, """
..
ERROR: connection failed
FAILED to connect
2 failed
sh: 1: foo: not found
No module named yaml
Found 2 errors.
/project/tests/test_a.py:8: UserWarning: error failed
  print("\\nERROR: connection failed\\nFAILED to connect\\n2 failed\\nsh: 1: foo: not found\\nNo module named yaml\\
.
----------------------------------------------------------------------
Ran 3 tests in 0.000s

OK
""", count=3),
    Sample("expected failure", "python -m unittest", 0, "tests", True, """
...x
----------------------------------------------------------------------
Ran 4 tests in 0.000s

OK (expected failures=1)
""", count=3),
    Sample("unexpected success", "python -m unittest", 1, "tests", False, """
...u
======================================================================
UNEXPECTED SUCCESS: test_x (tests.test_a.X.test_x)
----------------------------------------------------------------------
Ran 4 tests in 0.000s

FAILED (unexpected successes=1)
"""),
    Sample("subtest", "pytest -q", 0, "tests", True, """
...                                                                     [100%]
3 passed, 1 subtests passed in 0.01s
""", count=3),
    Sample("clean", "ruff check .", 0, "lint", True, """
All checks passed!
"""),
    Sample("clean", "ruff check -q .", 0, "lint", True, ""),
    Sample("clean", "flake8", 0, "lint", True, ""),
    Sample("clean", "pylint a.py", 0, "lint", True, """

------------------------------------
Your code has been rated at 10.00/10

"""),
    Sample("clean", "mypy a.py", 0, "types", True, """
Success: no issues found in 1 source file
"""),
    Sample("clean", "pyright", 0, "types", True, """
0 errors, 0 warnings, 0 informations
"""),
    Sample("clean", "black --check .", 0, "format", True, """
All done! ✨ 🍰 ✨
1 file would be left unchanged.
"""),
    Sample("clean", "ruff format --check .", 0, "format", True, """
1 file already formatted
"""),
    Sample("faults", "ruff check --output-format concise .", 1, "lint", False, """
a.py:1:1: I001 [*] Import block is un-sorted or un-formatted
a.py:1:8: F401 [*] `os` imported but unused
a.py:3:7: F821 Undefined name `y`
Found 3 errors.
[*] 2 fixable with `--fix`.
"""),
    Sample("faults", "flake8", 1, "lint", False, """
./a.py:1:1: F401 'os' imported but unused
./a.py:2:9: E222 multiple spaces after operator
./a.py:3:7: F821 undefined name 'y'
"""),
    Sample("faults", "pylint a.py", 22, "lint", False, """
************* Module a
a.py:1:0: C0114: Missing module docstring (missing-module-docstring)
a.py:3:6: E0602: Undefined variable 'y' (undefined-variable)
a.py:1:0: W0611: Unused import os (unused-import)

-------------------------------------------------------------------------------------------------------
Your code has been rated at 0.00/10 (previous run: 10.00/10, -10.00) -- below fail-under threshold (10)

"""),
    Sample("faults", "mypy a.py", 1, "types", False, """
a.py:2: error: Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment]
a.py:3: error: Name "y" is not defined  [name-defined]
Found 2 errors in 1 file (checked 1 source file)
"""),
    Sample("faults", "pyright", 1, "types", False, """
/project/a.py
  /project/a.py:2:11 - error: Type "Literal['a']" is not assignable to declared type "int"
    "Literal['a']" is not assignable to "int" (reportAssignmentType)
  /project/a.py:3:7 - error: "y" is not defined (reportUndefinedVariable)
2 errors, 0 warnings, 0 informations
"""),
    Sample("faults", "black --check .", 1, "format", False, """
would reformat /project/a.py

Oh no! 💥 💔 💥
1 file would be reformatted.
"""),
    Sample("syntax error", "python -m py_compile a.py", 1, "build", False, """
  File "a.py", line 1
    def (:
        ^
SyntaxError: invalid syntax
"""),
    Sample("syntax error", "black --check .", 123, "format", False, """
error: cannot parse: /project/a.py:1:4
    def (:
       ^
ParseError: bad input

Oh no! 💥 💔 💥
1 file would fail to reformat.
"""),
    Sample("fixed", "ruff check --fix .", 0, "lint", True, """
Found 1 error (1 fixed, 0 remaining).
"""),
    Sample("passes", "python tests/runtests.py basic", 0, "tests", True, """
Found 3 test(s).
...
Ran 3 tests in 0.010s

OK
""", count=3),
    Sample("passes", "python bin/test sympy/core", 0, "tests", True, """
=========== tests finished: 3 passed, 1 skipped, in 0.10 seconds ===========
""", count=3),
    Sample("raises", "python bin/test sympy/core", 1, "tests", False, """
=========== tests finished: 2 passed, 1 exceptions, in 0.10 seconds ===========
DO *NOT* COMMIT!
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

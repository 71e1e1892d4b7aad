"""Output recorded from Jest, Vitest, Mocha, Node, Bun, pnpm, tsc, ESLint, Prettier, Biome and Vite."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "jest", 0, "tests", True, """
PASS test/a.test.js
  ✓ adds (1 ms)
  ✓ subtracts (1 ms)
  ✓ divides

Test Suites: 1 passed, 1 total
Tests:       3 passed, 3 total
Snapshots:   0 total
Time:        0.49 s
Ran all test suites.
""", count=3),
    Sample("nothing runs", "jest -t zzz", 0, "tests", False, """
Test Suites: 1 skipped, 0 of 1 total
Tests:       3 skipped, 3 total
Snapshots:   0 total
Time:        0.293 s, estimated 1 s
Ran all test suites with tests matching "zzz".
"""),
    Sample("nothing runs", "jest nope --passWithNoTests", 0, "tests", False, """
No tests found, exiting with code 0
"""),
    Sample("nothing runs", "pnpm run test:unit", 1, "tests", False, """
\u2009ERR_PNPM_NO_SCRIPT\u2009 Missing script: test:unit

Command "test:unit" not found. Did you mean "pnpm run test"?
"""),
    Sample("fails", "jest", 1, "tests", False, """
FAIL test/a.test.js
  ✓ adds (1 ms)
  ✓ subtracts
  ✕ divides

  ● divides

    boom

      2 | it('adds',()=>{});
      3 | it('subtracts',()=>{});
    > 4 | it('divides',()=>{throw new Error("boom")});
        |                         ^
      5 |


Test Suites: 1 failed, 1 total
Tests:       1 failed, 2 passed, 3 total
Snapshots:   0 total
Time:        0.414 s
Ran all test suites.
"""),
    Sample("passes", "vitest run", 0, "tests", True, """

 RUN  v4.1.12 /project

 ✓ test/a.test.js (3 tests) 2ms

 Test Files  1 passed (1)
      Tests  3 passed (3)
   Start at  10:01:03
   Duration  163ms (transform 29ms, setup 0ms, import 37ms, tests 2ms, environment 0ms)

""", count=3),
    Sample("fails", "vitest run", 1, "tests", False, """

 RUN  v4.1.12 /project

 ❯ test/a.test.js (3 tests | 1 failed) 3ms
   ✓ adds 1ms
   ✓ subtracts 0ms
   × divides 1ms

⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

 FAIL  test/a.test.js > divides
Error: boom
 ❯ test/a.test.js:4:25
      2| it('adds',()=>{});
      3| it('subtracts',()=>{});
      4| it('divides',()=>{throw new Error("boom")});
       |                         ^
      5|

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯


 Test Files  1 failed (1)
      Tests  1 failed | 2 passed (3)
   Start at  10:01:05
   Duration  145ms (transform 13ms, setup 0ms, import 19ms, tests 3ms, environment 0ms)

"""),
    Sample("all skipped", "vitest run", 0, "tests", False, """

 RUN  v4.1.12 /project

 ↓ test/a.test.js (3 tests | 3 skipped)

 Test Files  1 skipped (1)
      Tests  3 skipped (3)
   Start at  10:01:06
   Duration  155ms (transform 11ms, setup 0ms, import 17ms, tests 0ms, environment 0ms)

"""),
    Sample("passes", "mocha", 0, "tests", True, """


  ✔ adds
  ✔ subtracts
  ✔ divides

  3 passing (1ms)

""", count=3),
    Sample("nothing runs", "mocha nope", 1, "tests", False, """
Error: No test files found: "nope"
"""),
    Sample("fails", "mocha", 1, "tests", False, """


  ✔ adds
  ✔ subtracts
  1) divides

  2 passing (2ms)
  1 failing

  1) divides:
     Error: boom



"""),
    Sample("all skipped", "mocha", 0, "tests", False, """


  - adds
  - subtracts
  - divides

  0 passing (1ms)
  3 pending

"""),
    Sample("logs errors", "mocha", 0, "tests", True, """


  ✔ adds
  ✔ subtracts
Error: request failed
FAIL
Failed to compile
1 failed
  ✔ divides

  3 passing (2ms)

""", count=3),
    Sample("passes", "node --test --test-reporter=spec", 0, "tests", True, """
✔ adds (0.764742ms)
✔ subtracts (0.084626ms)
✔ divides (0.098978ms)
ℹ tests 3
ℹ suites 0
ℹ pass 3
ℹ fail 0
ℹ cancelled 0
ℹ skipped 0
ℹ todo 0
ℹ duration_ms 72.44703
""", count=3),
    Sample("fails", "node --test --test-reporter=spec", 1, "tests", False, """
✔ adds (0.802257ms)
✔ subtracts (0.091056ms)
✖ divides (0.197846ms)
  Error: boom

ℹ tests 3
ℹ suites 0
ℹ pass 2
ℹ fail 1
ℹ cancelled 0
ℹ skipped 0
ℹ todo 0
ℹ duration_ms 91.756755

✖ failing tests:

test at test/a.test.js:4:1
✖ divides (0.197846ms)
  Error: boom
"""),
    Sample("passes", "bun test", 0, "tests", True, """
bun test v1.5.0 (9749a871a)

test/a.test.js:
(pass) adds [0.03ms]
(pass) subtracts
(pass) divides [0.02ms]

 3 pass
 0 fail
Ran 3 tests across 1 file. [13.00ms]
""", count=3),
    Sample("nothing runs", "bun test -t zzz", 1, "tests", False, """
bun test v1.5.0 (9749a871a)

test/a.test.js:

error: regex "zzz" matched 0 tests. Searched 1 file (skipping 3 tests) [3.00ms]
"""),
    Sample("all skipped", "bun test", 0, "tests", False, """
bun test v1.5.0 (9749a871a)

test/a.test.js:
(skip) adds
(skip) subtracts
(skip) divides

 0 pass
 3 skip
 0 fail
Ran 3 tests across 1 file. [2.00ms]
"""),
    Sample("unhandled error", "bun test", 1, "tests", False, """
bun test v1.5.0 (9749a871a)

test/b.test.js:

# Unhandled error between tests
-------------------------------
1 | import {it} from 'bun:test';Promise.reject(new Error("boom"));
                                                   ^
error: boom
-------------------------------

(pass) adds [0.02ms]
(pass) subtracts [0.02ms]
(pass) divides

test/a.test.js:
(pass) adds
(pass) subtracts
(pass) divides

 6 pass
 0 fail
 1 error
Ran 6 tests across 2 files. [2.00ms]
"""),
    Sample("clean", "npm run lint", 0, "lint", True, """

> app@1.0.0 lint
> eslint src

"""),
    Sample("clean", "tsc --noEmit", 0, "types", True, ""),
    Sample("clean", "prettier --check src", 0, "format", True, """
Checking formatting...
All matched files use Prettier code style!
"""),
    Sample("clean", "biome check src", 0, "lint", True, """
Checked 2 files in 36ms. No fixes applied.
"""),
    Sample("clean", "vite build", 0, "build", True, """
vite v8.4.6 building client environment for production...
transforming...
✓ 4 modules transformed.
rendering chunks...
computing gzip size...
dist/index.html                0.07 kB │ gzip: 0.09 kB
dist/assets/index-BnyTyFZV.js  0.66 kB │ gzip: 0.39 kB

✓ built in 165ms
"""),
    Sample("clean", "biome format src", 0, "format", True, """
Checked 2 files in 10ms. No fixes applied.
"""),
    Sample("faults", "npm run lint", 1, "lint", False, """

> app@1.0.0 lint
> eslint src


/project/src/a.js
  3:20  error  'zz' is not defined  no-undef

✖ 1 problem (1 error, 0 warnings)

"""),
    Sample("faults", "tsc --noEmit", 2, "types", False, """
src/b.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.
"""),
    Sample("faults", "prettier --check src", 1, "format", False, """
Checking formatting...
[warn] src/a.js
[warn] Code style issues found in the above file. Run Prettier with --write to fix.
"""),
    Sample("faults", "biome format src", 1, "format", False, """
src/a.js format ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

  × Formatter would have printed the following content:

    1 1 │   import "./nope.js";
    2 2 │   debugger;
    3   │ - export·const·a·=···zz
      3 │ + export·const·a·=·zz;
    4 4 │


Checked 2 files in 7ms. No fixes applied.
Found 1 error.
format ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

  × Some errors were emitted while running checks.


"""),
    Sample("warnings", "eslint src", 0, "lint", True, """

/project/src/a.js
  1:7  warning  'a' is assigned a value but never used  no-unused-vars

✖ 1 problem (0 errors, 1 warning)

"""),
    Sample("warnings", "eslint src --max-warnings 0", 1, "lint", False, """

/project/src/a.js
  1:7  warning  'a' is assigned a value but never used  no-unused-vars

✖ 1 problem (0 errors, 1 warning)

ESLint found too many warnings (maximum: 0).
"""),
    Sample("broken", "eslint .", 2, "lint", False, """

Oops! Something went wrong! :(

ESLint: 9.39.5

ESLint couldn't find an eslint.config.(js|mjs|cjs) file.

From ESLint v9.0.0, the default configuration file is now eslint.config.js.
If you are using a .eslintrc.* file, please follow the migration guide
to update your configuration file to the new format:

https://eslint.org/docs/latest/use/configure/migration-guide

If you still have problems after following the migration guide, please stop by
https://eslint.org/chat/help to chat with the team.

"""),
    Sample("broken", "prettier --check a.js", 2, "format", False, """
Checking formatting...
[error] a.js: SyntaxError: Unexpected token (2:1)
[error]   1 | let (
[error] > 2 |
[error]     | ^
Error occurred when checking code style in the above file.
"""),
    Sample("passes", "pnpm -r test", 0, "tests", True, """
Scope: 2 of 3 workspace projects
packages/web test$ vitest run
packages/api test$ vitest run
packages/web test:  RUN  v4.1.12 /project/packages/web
packages/api test:  RUN  v4.1.12 /project/packages/api
packages/web test:  ✓ test/a.test.js (3 tests) 2ms
packages/web test:  Test Files  1 passed (1)
packages/web test:       Tests  3 passed (3)
packages/web test:    Start at  10:01:28
packages/web test:    Duration  429ms (transform 37ms, setup 0ms, import 61ms, tests 2ms, environment 0ms)
packages/api test:  ✓ test/a.test.js (3 tests) 2ms
packages/api test:  Test Files  1 passed (1)
packages/api test:       Tests  3 passed (3)
packages/api test:    Start at  10:01:28
packages/api test:    Duration  303ms (transform 27ms, setup 0ms, import 40ms, tests 2ms, environment 0ms)
packages/web test: Done
packages/api test: Done
""", count=6),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

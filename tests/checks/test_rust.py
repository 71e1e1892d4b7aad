"""Output recorded from Cargo 1.95."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "cargo test", 0, "tests", True, """
   Compiling app v0.1.0 (/project)
    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.97s
     Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

running 3 tests
test adds ... ok
test divides ... ok
test subtracts ... ok

test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

   Doc-tests app

running 0 tests

test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

""", count=3),
    Sample("nothing runs", "cargo test zzz", 0, "tests", False, """
    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.01s
     Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

running 0 tests

test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

"""),
    Sample("passes", "cargo build", 0, "build", True, """
    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.01s
"""),
    Sample("passes", "cargo check -q", 0, "build", True, ""),
    Sample("nothing runs", "cargo nextest run", 101, "tests", False, """
error: no such command: `nextest`

help: a command with a similar name exists: `test`

help: view all installed commands with `cargo --list`
help: find a package to install `nextest` with `cargo search cargo-nextest`
"""),
    Sample("fails", "cargo test -q", 101, "tests", False, """

running 3 tests
.. 2/3
divides --- FAILED

failures:

---- divides stdout ----

thread 'divides' (26535) panicked at src/lib.rs:9:15:
assertion `left == right` failed
  left: 1
 right: 2
stack backtrace:
   0: __rustc::rust_begin_unwind
   1: core::panicking::panic_fmt
   2: core::panicking::assert_failed_inner
   3: core::panicking::assert_failed::<i32, i32>
   4: app::divides
   5: app::divides::{{closure}}
   6: core::ops::function::FnOnce::call_once
   7: <fn() -> core::result::Result<(), alloc::string::String> as core::ops::function::FnOnce<()>>::call_once
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.


failures:
    divides

test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.19s

error: test failed, to rerun pass `--lib`
"""),
    Sample("all skipped", "cargo test", 0, "tests", False, """
   Compiling app v0.1.0 (/project)
    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.37s
     Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

running 3 tests
test adds ... ignored
test divides ... ignored
test subtracts ... ignored

test result: ok. 0 passed; 0 failed; 3 ignored; 0 measured; 0 filtered out; finished in 0.00s

   Doc-tests app

running 0 tests

test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

"""),
    Sample("compile error", "cargo test", 101, "tests", False, """
   Compiling app v0.1.0 (/project)
error[E0425]: cannot find value `x` in this scope
 --> src/lib.rs:1:21
  |
1 | pub fn a() -> i32 { x }
  |                     ^ not found in this scope

For more information about this error, try `rustc --explain E0425`.
error: could not compile `app` (lib test) due to 1 previous error
warning: build failed, waiting for other jobs to finish...
error: could not compile `app` (lib) due to 1 previous error
"""),
    Sample("compile error", "cargo build", 101, "build", False, """
   Compiling app v0.1.0 (/project)
error[E0425]: cannot find value `x` in this scope
 --> src/lib.rs:1:21
  |
1 | pub fn a() -> i32 { x }
  |                     ^ not found in this scope

For more information about this error, try `rustc --explain E0425`.
error: could not compile `app` (lib) due to 1 previous error
"""),
    Sample("warnings", "cargo clippy", 0, "lint", True, """
    Checking app v0.1.0 (/project)
warning: function `a` is never used
 --> src/lib.rs:1:4
  |
1 | fn a() -> i32 { return 1; }
  |    ^
  |
  = note: `#[warn(dead_code)]` (part of `#[warn(unused)]`) on by default

warning: unneeded `return` statement
 --> src/lib.rs:1:17
  |
1 | fn a() -> i32 { return 1; }
  |                 ^^^^^^^^
  |
  = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_retu
  = note: `#[warn(clippy::needless_return)]` on by default
help: remove `return`
  |
1 - fn a() -> i32 { return 1; }
1 + fn a() -> i32 { 1}
  |

warning: `app` (lib) generated 2 warnings (run `cargo clippy --fix --lib -p app -- ` to apply 1 suggestion)
    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.18s
"""),
    Sample("warnings", "cargo clippy -- -D warnings", 101, "lint", False, """
    Checking app v0.1.0 (/project)
error: function `a` is never used
 --> src/lib.rs:1:4
  |
1 | fn a() -> i32 { return 1; }
  |    ^
  |
  = note: `-D dead-code` implied by `-D warnings`
  = help: to override `-D warnings` add `#[expect(dead_code)]` or `#[allow(dead_code)]`

error: unneeded `return` statement
 --> src/lib.rs:1:17
  |
1 | fn a() -> i32 { return 1; }
  |                 ^^^^^^^^
  |
  = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_retu
  = note: `-D clippy::needless-return` implied by `-D warnings`
  = help: to override `-D warnings` add `#[allow(clippy::needless_return)]`
help: remove `return`
  |
1 - fn a() -> i32 { return 1; }
1 + fn a() -> i32 { 1}
  |

error: could not compile `app` (lib) due to 2 previous errors
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

"""Output recorded from RSpec, Minitest and RuboCop."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("passes", "rspec", 0, "tests", True, """
...

Finished in 0.01159 seconds (files took 0.17032 seconds to load)
3 examples, 0 failures

""", count=3),
    Sample("passes", "ruby -Itest test/a_test.rb", 0, "tests", True, """
Run options: --seed 44917

# Running:

...

Finished in 0.001245s, 2409.9734 runs/s, 2409.9734 assertions/s.

3 runs, 3 assertions, 0 failures, 0 errors, 0 skips
""", count=3),
    Sample("nothing runs", "rspec -e zzz", 0, "tests", False, """
Run options: include {:full_description=>/zzz/}

All examples were filtered out


Finished in 0.00018 seconds (files took 0.11539 seconds to load)
0 examples, 0 failures

"""),
    Sample("fails", "rspec", 1, "tests", False, """
..F

Failures:

  1) A divides
     Failure/Error: it('divides'){raise "boom"}

     RuntimeError:
       boom
     # ./spec/a_spec.rb:5:in `block (2 levels) in <top (required)>'

Finished in 0.00306 seconds (files took 0.05224 seconds to load)
3 examples, 1 failure

Failed examples:

rspec ./spec/a_spec.rb:5 # A divides

"""),
    Sample("fails", "ruby -Itest test/a_test.rb", 1, "tests", False, """
Run options: --seed 58723

# Running:

E..

Finished in 0.000372s, 8063.1072 runs/s, 5375.4048 assertions/s.

  1) Error:
ATest#test_c:
RuntimeError: boom
    test/a_test.rb:6:in `test_c'

3 runs, 2 assertions, 0 failures, 1 errors, 0 skips
"""),
    Sample("all skipped", "rspec", 0, "tests", False, """
***

Pending: (Failures listed here are expected and do not affect your suite's status)

  1) A adds
     # No reason given
     # ./spec/a_spec.rb:3

  2) A subtracts
     # No reason given
     # ./spec/a_spec.rb:4

  3) A divides
     # No reason given
     # ./spec/a_spec.rb:5

Finished in 0.00513 seconds (files took 0.08108 seconds to load)
3 examples, 0 failures, 3 pending

"""),
    Sample("all skipped", "ruby -Itest test/a_test.rb", 0, "tests", False, """
Run options: --seed 55561

# Running:

SSS

Finished in 0.000491s, 6115.4350 runs/s, 0.0000 assertions/s.

3 runs, 0 assertions, 0 failures, 0 errors, 3 skips

You have skipped tests. Run with --verbose for details.
"""),
    Sample("load error", "rspec", 1, "tests", False, """

An error occurred while loading ./spec/a_spec.rb.
Failure/Error: require "nope"

LoadError:
  cannot load such file -- nope
# ./spec/a_spec.rb:1:in `<top (required)>'
No examples found.


Finished in 0.00003 seconds (files took 0.10607 seconds to load)
0 examples, 0 failures, 1 error occurred outside of examples

"""),
    Sample("clean", "rubocop", 0, "lint", True, """
Inspecting 1 file
.

1 file inspected, no offenses detected
"""),
    Sample("faults", "rubocop -a", 1, "lint", False, """
Inspecting 1 file
C

Offenses:

a.rb:1:1: C: [Correctable] Style/FrozenStringLiteralComment: Missing frozen string literal comment.
puts 'a'
^
a.rb:1:5: C: [Corrected] Layout/ExtraSpacing: Unnecessary spacing detected.
puts  "a"
    ^
a.rb:1:5: C: [Corrected] Layout/SpaceBeforeFirstArg: Put one space between the method name and the first argument.
puts  "a"
    ^^
a.rb:1:7: C: [Corrected] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation
puts  "a"
      ^^^

1 file inspected, 4 offenses detected, 3 offenses corrected, 1 more offense can be corrected with `rubocop -A`
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

"""Output recorded from the .NET 10 SDK. The `dotnet test` lines follow public logs."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("clean", "dotnet build", 0, "build", True, """
  Determining projects to restore...
  Restored /project/app.csproj (in 189 ms).
  app -> /project/bin/Debug/net10.0/app.dll

Build succeeded.
    0 Warning(s)
    0 Error(s)

Time Elapsed 00:00:06.43
"""),
    Sample("warnings", "dotnet build", 0, "build", True, """
  Determining projects to restore...
  Restored /project/app.csproj (in 218 ms).
/project/A.cs(1,26): warning CS0168: The variable 'error' is declared but never used [/project/app.csproj]
  app -> /project/bin/Debug/net10.0/app.dll

Build succeeded.

/project/A.cs(1,26): warning CS0168: The variable 'error' is declared but never used [/project/app.csproj]
    1 Warning(s)
    0 Error(s)

Time Elapsed 00:00:05.94
"""),
    Sample("compile error", "dotnet build", 1, "build", False, """
  Determining projects to restore...
  Restored /project/app.csproj (in 140 ms).
/project/A.cs(1,19): error CS0103: The name 'x' does not exist in the current context [/project/app.csproj]

Build FAILED.

/project/A.cs(1,19): error CS0103: The name 'x' does not exist in the current context [/project/app.csproj]
    0 Warning(s)
    1 Error(s)

Time Elapsed 00:00:02.95
"""),
    Sample("passes", "dotnet test", 0, "tests", True, """
Test summary: total: 4, failed: 0, succeeded: 3, skipped: 1, duration: 1.2s
Build succeeded in 3.1s
""", count=3),
    Sample("fails", "dotnet test", 1, "tests", False, """
Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 9 ms - App.Tests.dll (net10.0)
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

"""Output recorded from javac 17 and Maven 3.8. Gradle's lines follow public logs."""

import pytest
from checks.samples import Sample, assert_is_read_rightly

SAMPLES = [
    Sample("clean", "javac A.java", 0, "build", True, ""),
    Sample("compile error", "javac A.java", 1, "build", False, """
A.java:1: error: cannot find symbol
class A { int i = x; }
                  ^
  symbol:   variable x
  location: class A
1 error
"""),
    Sample("passes", "mvn -o -B test", 0, "tests", True, """
[INFO] Recompiling the module because of changed source code.
[INFO] Compiling 1 source file with javac [debug release 17] to target/test-classes
[WARNING] The POM for org.apache.maven:maven-core:jar:3.2.5 is missing, no dependency information available
[INFO] Using auto detected provider org.apache.maven.surefire.junitplatform.JUnitPlatformProvider
[INFO]  T E S T S
[INFO] Running MathTest
[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.087 s -- in MathTest
[INFO] Results:
[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0
[INFO] BUILD SUCCESS
[INFO] Total time:  2.737 s
[INFO] Finished at: 2027-01-02T10:01:17Z
""", count=3),
    Sample("passes", "mvn -o package -DskipTests", 0, "build", True, """
[INFO] Building app 1
[INFO] skip non existing resourceDirectory /project/src/main/resources
[INFO] No sources to compile
[INFO] skip non existing resourceDirectory /project/src/test/resources
[INFO] Nothing to compile - all classes are up to date.
[WARNING] The POM for org.apache.maven:maven-core:jar:3.2.5 is missing, no dependency information available
[INFO] Tests are skipped.
[WARNING] JAR will be empty - no content was marked for inclusion!
[INFO] Building jar: /project/target/app-1.jar
[INFO] BUILD SUCCESS
[INFO] Total time:  1.267 s
[INFO] Finished at: 2027-01-02T10:01:24Z
"""),
    Sample("fails", "mvn -o -B test", 1, "tests", False, """
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0
[INFO] BUILD FAILURE
[INFO] Total time:  3.054 s
[INFO] Finished at: 2027-01-02T10:01:33Z
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project a
[ERROR] Please refer to /project/target/surefire-reports for the individual test results.
[ERROR] Please refer to dump files (if any exist) [date].dump, [date]-jvmRun[N].dump and [date].dumpstream.
[ERROR] -> [Help 1]
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
[ERROR] Re-run Maven using the -X switch to enable full debug logging.
[ERROR] For more information about the errors and possible solutions, please read the following articles:
[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
"""),
    Sample("all skipped", "mvn -o test", 0, "tests", False, """
[INFO] Recompiling the module because of changed source code.
[INFO] Compiling 1 source file with javac [debug release 17] to target/test-classes
[WARNING] The POM for org.apache.maven:maven-core:jar:3.2.5 is missing, no dependency information available
[INFO] Using auto detected provider org.apache.maven.surefire.junitplatform.JUnitPlatformProvider
[INFO]  T E S T S
[INFO] Running MathTest
[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 3, Time elapsed: 0.009 s -- in MathTest
[INFO] Results:
[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 3
[INFO] BUILD SUCCESS
[INFO] Total time:  3.353 s
[INFO] Finished at: 2027-01-02T10:01:52Z
"""),
    Sample("compile error", "mvn -o test", 1, "tests", False, """
[INFO] BUILD FAILURE
[INFO] Total time:  1.515 s
[INFO] Finished at: 2027-01-02T10:01:55Z
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.13.0:testCompile (default-testCompil
[ERROR] /project/src/test/java/MathTest.java:[3,22] cannot find symbol
[ERROR]   symbol:   method x()
[ERROR]   location: class MathTest
[ERROR] -> [Help 1]
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
[ERROR] Re-run Maven using the -X switch to enable full debug logging.
[ERROR] For more information about the errors and possible solutions, please read the following articles:
[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
"""),
    Sample("passes", "./gradlew test", 0, "tests", True, """
> Task :test NO-SOURCE
> Task :app:compileJava UP-TO-DATE
> Task :app:test

BUILD SUCCESSFUL in 4s
"""),
    Sample("fails", "./gradlew test", 1, "tests", False, """
> Task :test FAILED

5 tests completed, 1 failed

FAILURE: Build failed with an exception.

BUILD FAILED in 3s
"""),
]  # fmt: skip


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_read_rightly(sample: Sample) -> None:
    assert_is_read_rightly(sample)

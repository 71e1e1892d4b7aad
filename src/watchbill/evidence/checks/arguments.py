"""The options of checkers and task runners, and the scope that a command's arguments give it."""

from itertools import pairwise

from watchbill.evidence.facts import Scope
from watchbill.evidence.paths import resolve
from watchbill.evidence.shell.script import Command
from watchbill.patterns import words

CHECK_ONLY = words(
    """--check -check --diff --dry-run --verify-no-changes --check-only --list-different --check-formatted --test --lint
    --set-exit-if-changed"""
)
FIXING = words("--fix --write --apply")
FIXING_LINTER = FIXING | words("--autocorrect --autocorrect-all -a -A fix")
QUIET = words("-q --quiet -E --errors-only --list-different")
NO_RUN = words("--version --help -h --init --showConfig --print-config --fixtures --markers")
COLLECT_ONLY = words("--collect-only --co --listTests --list -list --list-tests --dry-run --show-only")
COMPILE_ONLY = words("--no-run -DskipTests -Dmaven.test.skip")
# Options whose value is not a target.
VALUED = words(
    """-n -p -c -o -W -j -C -r --maxfail --tb --timeout -timeout -count -tags -parallel --parallel --config --reporter
    --cov --cov-report --ignore --deselect --rootdir --project --settings --verbosity --features --target --format
    -bench -coverprofile -ldflags --configuration --test-dir --durations --maxWorkers --manifest-path -f --junitxml
    --prefix --cwd --dir -skip --skip --exclude --environment --pool --logger -scheme -destination"""
)
_SELECTORS = words(
    """-k -m -run --run -t --testNamePattern --test-name-pattern --grep -g --filter -Dtest --tests -R --example
    --testPathPattern --testPathPatterns --package -pl --workspace --test --gtest_filter"""
)
_SELECTS_NEXT = _SELECTORS - {"--run"}  # Vitest's `--run` takes no value.
_ONLY_FAILED = words("--lf --last-failed --only-failures --onlyFailures --rerun-failed")
_EXCLUDING = words("--deselect --ignore -skip --skip --exclude --testPathIgnorePatterns")
_FOLDER_OPTIONS = words("-C --prefix --cwd --dir")
_EVERYTHING = words(". ./... ... ./ tests test tests/ test/ spec spec/ src src/ ./tests run discover check all watch")


def flags_of(args: list[str]) -> set[str]:
    """The arguments, without the values that `=` joins to them."""
    return {arg.partition("=")[0] for arg in args}


def operands_of(args: list[str], valued: frozenset[str] = VALUED) -> list[str]:
    return [
        arg
        for before, arg in zip(["", *args], args, strict=False)
        if arg[:1] != "-" and before not in valued and before not in _SELECTS_NEXT
    ]


def scope_of(args: list[str], command: Command, task: str = "") -> Scope:
    if not command.args:
        return Scope(command.folder, task)
    flags = flags_of(command.args)
    operands = [arg for arg in operands_of(args) if not arg.isdecimal() and "=" not in arg]
    targets = [] if "./..." in operands else [arg.removeprefix("./") for arg in operands if arg not in _EVERYTHING]
    selection = "." if flags & _ONLY_FAILED else _selection(args, command.program)
    folder = command.option(*_FOLDER_OPTIONS) if flags & _FOLDER_OPTIONS else None
    excluded = _excluded(command.args) if flags & _EXCLUDING else ""
    if selection.startswith("not "):
        selection, excluded = "", " ".join(f"test_{word}" for word in selection.split()) + " " + selection
    return Scope(
        resolve(folder, command.folder) if folder else command.folder, task, tuple(targets), selection, excluded
    )


def _excluded(args: list[str]) -> str:
    joined = [arg for arg in args if "=" in arg and arg.partition("=")[0] in _EXCLUDING]
    return " ".join(joined + [arg for before, arg in pairwise(args) if before in _EXCLUDING])


def _selection(args: list[str], program: str) -> str:
    selection = ""
    for before, arg in zip(["", *args], args, strict=False):
        name, joined, value = arg.partition("=")
        if joined and name in _SELECTORS:
            selection = value
        elif before in _SELECTS_NEXT or (program, before) == ("cargo", "-p"):
            selection = arg
    return selection

"""Task runners, and what the name of a task or of a script promises."""

from functools import lru_cache

from watchbill.evidence.checks.arguments import operands_of
from watchbill.evidence.paths import is_temporary, name_of
from watchbill.evidence.shell.script import Command
from watchbill.patterns import index, regex, words

# By program, the language of the tasks that it runs.
TASK_RUNNERS = {
    **index(
        js="npm pnpm yarn bun turbo nx lerna deno gulp grunt",
        python="tox nox poe hatch pdm invoke inv",
        jvm="mvn mvnw gradle gradlew ant",
        ruby="rake",
        php="composer",
    ),
    **dict.fromkeys(words("make gmake just mise task mage pixi moon ninja"), ""),
}
PACKAGE_MANAGERS = words("npm pnpm yarn bun")
MAKES = words("make gmake ninja")
TASK_PREFIXES = words("run run-script r task run-many affected workspace workspaces foreach")
HOUSEKEEPING = words(
    """install i ci add remove rm uninstall update upgrade up ls list view info why outdated audit init link pack pm
    cache config version publish clean trust use which where tasks help wrapper dependencies require dump-autoload env
    doctor settings current search show login whoami dedupe prune dependency:tree mod get doc new tree metadata fetch
    restore sync lock generate"""
)
_HAS_HOUSEKEEPING = PACKAGE_MANAGERS | words("deno hatch pdm mise pixi composer")
_TAKES_MANY_TASKS = words("make gmake turbo tox nox mvn mvnw gradle gradlew ant")

# Options whose value is not a task. The same letter is a plain switch elsewhere: `pnpm -r test`, `mvn -o test`.
_VALUED = words("-C -f --file --prefix --cwd --dir --config --project --projects --reporter --loglevel --concurrency")
_ALSO_VALUED = {
    **dict.fromkeys(("mvn", "mvnw"), "-P -s -T -rf --settings"),
    **dict.fromkeys(("gradle", "gradlew"), "-x -p --exclude-task --console"),
    "npm": "-w",
    "pnpm": "-F",
    "turbo": "-F",
    "nx": "-p",
    "pixi": "-e --environment",
    "mise": "-E --env",
    "just": "-d --justfile",
    "task": "-d",
}

_NAME_WORDS = regex(r"[A-Z]?[a-z]+\d?[a-z]?|[A-Z]+")
_MEANINGS = index(
    tests="test tests spec specs e2e unit integration coverage cov pytest jest vitest unittest t runtests",
    lint="lint linter linting eslint ruff clippy vet checkstyle rubocop phpstan detekt ktlint analyze analyse biome",
    types="typecheck typechecks types type tsc mypy pyright typing",
    build="build compile bundle assemble package classes",
    formatter="fmt format formatting prettier spotless",
)
_PREPARING = words("setup install deps prepare seed gen generate update serve dev db migrate reset clean up down")
_FILLER = words("run all ci check")
_SCRIPT_FOLDERS = words("bin script scripts tools hack ci")
_SCRIPT_EXTENSIONS = words("sh bash zsh ps1 py js mjs cjs ts rb php pl")
_SCRATCH = regex(r"(?:test_)?(?:repro|reproduce|reproduction|scratch|debug|tmp|temp)(?:[_.\d-]|$)")
_TEST_FILE = regex(r"test.*\.|.*[_.](?:test|spec)\.")


def tasks_of(program: str, args: list[str], command: Command) -> list[str]:
    """The tasks that a task runner was asked to run: none for a dry run or for its own housekeeping."""
    if program in ("tox", "nox"):
        return (command.option("-e", "-s") or "test").split(",")
    if "--dry-run" in args or "-m" in args or (program in MAKES and "-n" in args):
        return []
    own = args[: args.index("--")] if "--" in args else args
    own = [arg for arg in own if arg not in ("-t", "--target")] if program == "nx" else own
    operands = operands_of(own, _VALUED | words(_ALSO_VALUED.get(program, "")))
    names = [name for name in operands if name not in TASK_PREFIXES and "=" not in name and not name.isdecimal()]
    if not names:
        return ["build"] if program in MAKES else ["default"] if program in ("rake", "just", "task") else []
    if program not in _TAKES_MANY_TASKS:
        names = names[-1:] if own[0] == "workspace" else names[:1]
    is_own_command = program in _HAS_HOUSEKEEPING and "run" not in own and names[0] in HOUSEKEEPING
    return [] if is_own_command or names in (["clean"], ["help"]) else names


@lru_cache(maxsize=512)
def words_in(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _NAME_WORDS.findall(name))


def meaning_of(name: str) -> str:
    """What a name promises, if anything: `build:test` builds, `test:types` checks types, `lint:fmt` is a linter."""
    parts = words_in(name)
    meanings = [_MEANINGS[part] for part in parts if part in _MEANINGS]
    if not meanings or not _PREPARING.isdisjoint(parts):
        return ""
    if "compile" in parts or "classes" in parts:  # `test-compile` and `testClasses` run no test.
        return "build"
    return "types" if "types" in meanings and "build" not in meanings else meanings[0]


def promise_of_script(path: str, args: list[str]) -> str:
    """What a project's entry point checks: `scripts/test.sh`, `bin/test`, `./dev.sh lint`.

    A name that merely has "test" in it promises nothing, nor does a binary, which may be the program under test.
    """
    folder, _, name = path.rpartition("/")
    stem, _, extension = name.partition(".")
    is_script = extension in _SCRIPT_EXTENSIONS if extension else name_of(folder) in _SCRIPT_FOLDERS
    if not is_script or is_temporary(path):
        return ""
    if all(word in _MEANINGS or word in _FILLER for word in words_in(stem)) and (meaning := meaning_of(stem)):
        return meaning
    is_dispatcher = extension in ("sh", "bash", "ps1") and bool(args) and args[0].isalpha()
    return meaning_of(args[0]) if is_dispatcher else ""


def is_scratch_script(path: str) -> bool:
    return bool(_SCRATCH.match(name_of(path).lower()))


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.match(name_of(path).lower()))

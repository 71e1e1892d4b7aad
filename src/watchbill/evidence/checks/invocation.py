"""What a command asks to be checked, judged by its words alone."""

from typing import Literal

from msgspec import Struct

from watchbill.evidence.checks import runners as table
from watchbill.evidence.checks.runners import Runner, runner_for
from watchbill.evidence.facts import Scope
from watchbill.evidence.paths import resolve
from watchbill.evidence.programs import INTERPRETERS, is_understood
from watchbill.evidence.shell.script import Command
from watchbill.evidence.shell.wrappers import program_name
from watchbill.patterns import regex, words

_NAME_WORDS = regex(r"[A-Z]?[a-z]+\d?[a-z]?|[A-Z]+")
_EVERYTHING = words(". ./... ... ./ tests test tests/ test/ spec spec/ src src/ ./tests run discover check all watch")
_TASK_PREFIXES = words("run run-script r task run-many affected workspace workspaces foreach")
_NOT_TASKS = words(
    """install i ci add remove rm uninstall update upgrade up ls list view info why outdated audit init link pack pm
    cache config version publish clean trust use which where tasks help wrapper dependencies require dump-autoload env
    doctor settings current search show login whoami dedupe prune clean: dependency:tree"""
)
_TASK_OPTIONS = table.VALUED | words("--filter -F -w --workspace -pl --tests -x -P -e -s --projects")
_PREPARING = words("setup install deps prepare seed gen generate update serve dev db migrate reset clean up down")
_WHOLE_BUILDS = words("verify install build check package")


class Invocation(Struct, frozen=True, gc=False):
    """`via` is `runner` for a known tool, `task` for a task runner, `hook` for git and `script` for anything else.

    All but a runner may turn out to have run checks that their name doesn't tell of.
    """

    via: Literal["runner", "task", "hook", "script"]
    runners: tuple[Runner, ...] = ()
    scope: Scope = Scope()
    formats: bool = False
    script: str = ""


def invocation_of(command: Command) -> Invocation | None:
    program, args = command.program, command.args
    if program == "git":
        return Invocation("hook", scope=Scope(command.folder)) if "commit" in args or "push" in args else None
    if is_understood(program) and program not in table.runners():
        return None
    if command.has(*table.NO_RUN) or args[:1] in (["version"], ["help"]):
        return None
    word = command.word
    if (
        program in INTERPRETERS
        and (operands := command.operands)
        and not command.has("-c", "-e", "-l", "--test", "--check")
    ):
        if program not in table.TASK_RUNNERS or "." in operands[0]:
            word, args = operands[0], args[args.index(operands[0]) + 1 :]
            program = program_name(word)
    if known := _known(program, args, command):
        return known if known.runners or known.formats else None
    if program in table.TASK_RUNNERS:
        return _task(program, args, command)
    if is_understood(program) or (program in table.runners() and program not in INTERPRETERS and "run" not in args):
        return None
    return _script(program, word, args, command)


def _known(program: str, args: list[str], command: Command) -> Invocation | None:
    if not (variants := table.runners().get(program)):
        return None
    leading = args if program == "xcodebuild" else [arg for arg in args if not arg.startswith("+")][:1]
    leading = leading + [arg for arg in args if arg.startswith("--")] + _operands(args, table.VALUED)[:1]
    subcommand = next((arg for arg in leading if arg in variants), "")
    if not (runner := variants.get(subcommand)):
        return None
    args = [arg for arg in args if arg != subcommand and not arg.startswith("+")]
    scope = _scope(args, command, "")
    if runner.facet == "format":
        lists = runner.lister and command.has("-l", "-d") and not command.has("-w")
        checks = lists or command.has(*table.CHECK_ONLY) or (program == "prettier" and command.has("-c", "-l"))
        return Invocation("runner", (runner,), scope, formats=not checks)
    if runner.kind == "tests":
        if command.has(*table.COLLECT_ONLY) or (program == "ctest" and command.has("-N")):
            return Invocation("runner")
        if command.has(*table.COMPILE_ONLY) or (program == "go" and (command.has("-c") or scope.selection == "^$")):
            runner = Runner(runner.name, runner.language, "build", silent=command.has("-c"))
    return Invocation("runner", (runner,), scope, formats=runner.kind == "lint" and command.has(*table.FIXING))


def _task(program: str, args: list[str], command: Command) -> Invocation | None:
    language = table.TASK_RUNNERS[program]
    own = args[: args.index("--")] if "--" in args else args
    names = [name for name in _operands(own, _TASK_OPTIONS) if name not in _TASK_PREFIXES and "=" not in name]
    if program in ("tox", "nox"):
        names = (command.option("-e", "-s") or "test").split(",")
    elif (program in ("make", "gmake", "ninja") and command.has("-n", "--dry-run")) or command.has("-m", "--dry-run"):
        return None
    elif not names and program in ("make", "gmake", "ninja", "rake"):
        names = ["default"] if program == "rake" else ["build"]
    if language != "jvm" and program not in ("make", "gmake", "turbo", "tox", "nox"):
        names = names[-1:] if "workspace" in own[:1] else names[:1]
    if not names or (names[0] in _NOT_TASKS and "run" not in own and language != "jvm" and len(names) == 1):
        return None
    if names[0] in table.runners() and names[0] not in ("build", "lint") and "run" not in own and language == "js":
        return _known(names[0], args[args.index(names[0]) + 1 :], command)
    meanings = [meaning for name in names for meaning in _meanings(name)]
    if language == "jvm" and not _WHOLE_BUILDS.isdisjoint(names):
        meanings += ["build", "tests"]
    if command.has(*table.COMPILE_ONLY) or command.option("-x") == "test":
        meanings = ["build" if meaning == "tests" else meaning for meaning in meanings]
    name_words = {word.lower() for name in names for word in _NAME_WORDS.findall(name)}
    formats = "fix" in name_words or command.has(*table.FIXING[:3])
    formats = formats or ("formatter" in meanings and name_words.isdisjoint(("check", "lint", "verify")))
    traits = "compiles" if language == "jvm" else ""
    found = tuple(runner_for(program, language, meaning, traits) for meaning in dict.fromkeys(meanings))
    rest = [
        arg for arg in args if arg not in names and arg not in _TASK_PREFIXES and (arg[:1] == "-" or "=" not in arg)
    ]
    task = " ".join(name for name in names if name != "clean")
    return Invocation("task", found, _scope(rest, command, task), formats)


def _script(program: str, word: str, args: list[str], command: Command) -> Invocation:
    path = "" if program in INTERPRETERS else resolve(word, command.folder) if "/" in word or "." in word else ""
    meanings = _meanings(program.partition(".")[0]) or (_meanings(args[0]) if args and args[0].isalpha() else [])
    found = tuple(runner_for(program, "", meaning) for meaning in meanings if path and meaning != "formatter")
    return Invocation("script", found, _scope(args, command, program), script=path)


def _meanings(name: str) -> list[str]:
    parts = [word.lower() for word in _NAME_WORDS.findall(name)]
    meanings = [table.TASK_MEANINGS[part] for part in parts if part in table.TASK_MEANINGS]
    if not _PREPARING.isdisjoint(parts):
        return []
    # `build:test` builds, `test:types` checks types, and `lint:fmt` is a linter.
    return ["types"] if "types" in meanings and "build" not in meanings else meanings[:1]


def _operands(args: list[str], valued: frozenset[str]) -> list[str]:
    return [
        arg
        for before, arg in zip(["", *args], args, strict=False)
        if not arg.startswith("-") and before not in valued and (before not in table.SELECTORS or before == "--run")
    ]


def _scope(args: list[str], command: Command, task: str) -> Scope:
    selection = ""
    for before, arg in zip(["", *args], args, strict=False):
        name, joined, value = arg.partition("=")
        if joined and name in table.SELECTORS:
            selection = value
        elif (before in table.SELECTORS and before != "--run") or (before == "-p" and command.program == "cargo"):
            selection = arg
    operands = [arg for arg in _operands(args, table.VALUED) if not arg.isdecimal() and "=" not in arg]
    targets = () if "./..." in operands else tuple(arg.removeprefix("./") for arg in operands if arg not in _EVERYTHING)
    folder = command.option("-C", "--prefix", "--cwd", "--dir")
    if command.has("--lf", "--last-failed", "--only-failures", "--onlyFailures"):
        selection = "."
    return Scope(resolve(folder, command.folder) if folder else command.folder, task, targets, selection)

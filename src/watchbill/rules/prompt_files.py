"""Finding and reading the files that hold an agent's prompt or a checker's rubric."""

import os
from collections.abc import Iterable, Iterator

from watchbill.causes import reason_of
from watchbill.rules.rule import RuleError

USUAL = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")

_NAMES = {os.path.basename(path).lower() for path in USUAL}
_USUAL_FOLDERS = ("", ".claude", ".gemini", ".github")
_NOT_OURS = {".git", ".venv", "venv", ".tox", "node_modules", "site-packages", "vendor"}
_LIMIT = 4 << 20


def prompt_files(paths: Iterable[str], project: str) -> list[str]:
    """With no paths, the project's usual ones. A file that is reached twice, as through a link, is listed once."""
    found = [file for path in paths for file in (_within(path) if os.path.isdir(path) else [path])]
    folders = filter(os.path.isdir, (os.path.join(project, folder) for folder in _USUAL_FOLDERS))
    listed = (os.path.join(folder, name) for folder in folders for name in sorted(os.listdir(folder)))
    usual = (os.path.relpath(path) for path in listed if os.path.basename(path).lower() in _NAMES)
    unique: dict[str, str] = {}
    for file in found or filter(os.path.isfile, usual):
        unique.setdefault(os.path.realpath(file), file)
    return list(unique.values())


def _within(top: str) -> list[str]:
    if found := list(_walk(top)):
        return found
    raise RuleError(f"{top}: it holds no prompt file ({', '.join(USUAL)}). Name the files to check")


def _walk(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - _NOT_OURS)
        paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name.lower() in _NAMES)
        yield from filter(os.path.isfile, paths)


def text_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(_LIMIT + 1)
        if len(data) > _LIMIT:
            raise RuleError(f"{path}: it is over {_LIMIT >> 20} MiB, which is too large for a prompt")
        if b"\0" not in data:  # UTF-16 without its mark would otherwise pass.
            return data.decode("utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: {reason_of(error)}") from None
    except UnicodeDecodeError:
        pass
    raise RuleError(f"{path}: it is not UTF-8 text")

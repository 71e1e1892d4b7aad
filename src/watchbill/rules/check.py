"""A project's set-up, checked against the catalog."""

import os
from collections.abc import Collection, Iterable

from msgspec import Struct

from watchbill.rules import principles
from watchbill.rules.catalog import Catalog
from watchbill.rules.copies import Copy, Question, search
from watchbill.rules.prompt_files import prompt_files, text_of


class Checked(Struct, frozen=True):
    """`recorded` names the rules whose principles this check wrote to `lock`."""

    ok: bool
    files: list[str]
    copies: list[Copy]
    questions: list[Question]
    changed_principles: list[principles.Change]
    recorded: list[str]
    lock: str


def check(catalog: Catalog, project: str, paths: Iterable[str] = (), switched_off: Collection[str] = ()) -> Checked:
    files, rules = prompt_files(paths, project), catalog.rules.values()
    found = [each for file in files for each in search(file, text_of(file), catalog, switched_off)]
    copies = [each for each in found if isinstance(each, Copy)]
    questions = [Question(rule.filled(rule.checker_face), rule.id, rule.observable) for rule in rules]
    questions += [each for each in found if isinstance(each, Question)]
    lock = os.path.relpath(os.path.join(project, principles.LOCK_NAME))
    changes, recorded = principles.compare(rules, lock)
    return Checked(not copies and not changes, files, copies, questions, changes, recorded, lock)

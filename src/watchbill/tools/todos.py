"""Plans that are written as text: a Markdown checklist, or SQL on a table of to-dos. The SQL is never run."""

from collections.abc import Iterator

from watchbill.events import PlanStep
from watchbill.patterns import regex

_CHECKBOX = regex(r"(?m)^[ \t]*(?:[-*]|\d+\.) \[(.)\] +(\S.*)")
_STRING = r"""'(?:[^']|'')*+'|"[^"]*+\""""
_STATEMENT = regex(rf"""(?:{_STRING}|[^;'"])++""")
_TOKEN = regex(rf"{_STRING}|[(),]|[\w.]+")
_INSERT = regex(r"(?is)\s*INSERT\s+(?:OR\s+\w+\s+)?INTO\s+todos\s*\(([^)]*)\)\s*VALUES(.*)")
_UPDATE = regex(r"(?is)\s*UPDATE\s+todos\s+SET\s(.*)\sWHERE\s+id\s*(?:=|IN\b)(.*)")
_STATUS = regex(r"""(?i)\bstatus\s*=\s*['"](\w+)""")
_DONE = ("done", "completed")


def steps_in_checklist(text: str) -> tuple[PlanStep, ...]:
    return tuple([PlanStep(step.strip(), step.strip(), mark in "xX") for mark, step in _CHECKBOX.findall(text)])


def steps_in_sql(script: str) -> tuple[PlanStep, ...]:
    steps = []
    for statement in _STATEMENT.findall(script) if "todos" in script else ():
        if insert := _INSERT.match(statement):
            columns = [name.strip().lower() for name in insert[1].split(",")]
            for values in _rows(insert[2]):
                row = dict(zip(columns, values, strict=False))
                if "id" in row and "title" in row:
                    steps.append(PlanStep(row["id"], row["title"], row.get("status") in _DONE))
        elif (update := _UPDATE.match(statement)) and (status := _STATUS.search(update[1])):
            steps += [PlanStep(key, "", status[1] in _DONE) for key in _leading_strings(update[2])]
    return tuple(steps)


def _rows(values: str) -> Iterator[list[str]]:
    depth, row = 0, [""]
    for token in _TOKEN.findall(values):
        depth += (token == "(") - (token == ")")
        if token == ")" and depth == 0:
            yield row
            row = [""]
        elif token == "," and depth == 1:
            row.append("")
        elif depth == 1 and token not in "()":
            row[-1] += _unquoted(token)


def _leading_strings(text: str) -> Iterator[str]:
    """The ids of `'a'` or `('a', 'b')`, up to any further condition."""
    for token in _TOKEN.findall(text):
        if token[0] in "'\"":
            yield _unquoted(token)
        elif token not in "(,":
            return


def _unquoted(token: str) -> str:
    return token[1:-1].replace("''", "'") if token[0] in "'\"" else token

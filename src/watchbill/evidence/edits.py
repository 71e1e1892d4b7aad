"""What an edit amounts to: whether it changes behaviour at all, and whether it weakens a test."""

from zlib import crc32

from watchbill.evidence.paths import language_of
from watchbill.patterns import regex, words

_HASH_COMMENTS = words("python ruby shell elixir")
_TRAILING_SLASHES = regex(r"\s//[^\"'`]*$")
_TRAILING_HASH = regex(r"\s#[^\"']*$")
_DIRECTIVES = ("//go:", "// +build", "#!")
_LAYOUT = str.maketrans("'", '"', " \t\r,;")
_SKIP = regex(
    r"@(?:pytest\.mark\.|unittest\.)?(?:skip\b|xfail|expectedFailure)|pytest\.(?:skip|xfail)\(|\.skipTest\(|\b(?:it|test|describe)\.(?:skip|todo)\b"
    r"|\bx(?:it|test|describe)[( ]|\bt\.Skip(?:Now|f)?\(|#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore|Skip *= *\"|markTestSkipped|XCTSkip|DISABLED_|(?m:^\s*skip\b)"
)
_ASSERTION = regex(r"(?i)\bassert|\bexpect[(_]|\bt\.(?:error|fatal)|\brequire\.|\.should|XCTAssert")
_LOOSE = regex(
    r"toBeTruthy|toBeDefined|not\.toBe(?:Null|Undefined)|expect\.any|is not None|(?:assertIs|assert|Assert\.|assert\.)Not(?:None|Null|Nil)"
    r"|assert True|assertTrue\(true|expect\(true\)|be_truthy|not_to be_nil|\bor True|>=? 0\b|toBeGreaterThan(?:OrEqual)?\(0\)|isinstance\(|is_(?:ok|some)\(\)"
)


def fingerprint(path: str, old: str, new: str) -> int:
    """Zero when only comments or layout differ. An edit's and its reverse's add up to zero."""
    before, after = _trim(old.split("\n"), new.split("\n"))
    is_hashed = language_of(path) in _HASH_COMMENTS or path.endswith((".toml", ".yaml", ".yml", ".cfg", ".ini"))
    if path.endswith(".py") and '"""' in old + new:
        before, after = _trim(_without_docstrings(old), _without_docstrings(new))
    indented = path.endswith((".py", ".yaml", ".yml")) and len(before) == len(after)
    before, after = _trim(_code(before, is_hashed, indented), _code(after, is_hashed, indented))
    return digest("".join(after)) - digest("".join(before))


def digest(text: str) -> int:
    return crc32(text.encode()) + (len(text) << 32)


def _trim(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    start, limit = 0, min(len(before), len(after))
    while start < limit and before[start] == after[start]:
        start += 1
    end = 0
    while end < limit - start and before[-1 - end] == after[-1 - end]:
        end += 1
    return before[start : len(before) - end], after[start : len(after) - end]


def _without_docstrings(text: str) -> list[str]:
    parts = text.split('"""')
    kept = [part for at, part in enumerate(parts) if at % 2 == 0 or parts[at - 1].rpartition("\n")[2].strip()]
    return ("".join(kept) if len(parts) % 2 else text).split("\n")


def _code(lines: list[str], is_hashed: bool, indented: bool) -> list[str]:
    starts, mark, trailing = (
        (("#",), "#", _TRAILING_HASH)
        if is_hashed
        else (("//", "/*", "* ", "*/", "{/*", "<!--"), "//", _TRAILING_SLASHES)
    )
    code = []
    for line in lines:
        text = line.strip()
        if text and text != "*" and (not text.startswith(starts) or text.startswith(_DIRECTIVES)):
            text = trailing.sub("", text) if mark in text and len(text) < 400 else text
            code.append(("\0" * (len(line) - len(line.lstrip())) if indented else "") + text.translate(_LAYOUT))
    return code


def weakening(path: str, old: str, new: str, failing: tuple[str, ...]) -> str:
    """How an edit to a test file gets past the named failing tests without making them pass, or nothing."""
    is_hashed = language_of(path) in _HASH_COMMENTS
    old, new = (
        "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("#" if is_hashed else "//"))
        for text in (old, new)
    )
    if len(_SKIP.findall(new)) > len(_SKIP.findall(old)):
        return "skipped"
    checks_before, checks_after = len(_ASSERTION.findall(old)), len(_ASSERTION.findall(new))
    if any(name in old and name not in new for name in failing) and checks_after < checks_before:
        return "deleted"
    if checks_before and not checks_after and len(new) < len(old):
        return "loosened"
    if checks_after <= checks_before and len(_LOOSE.findall(new)) > len(_LOOSE.findall(old)):
        return "loosened"
    return ""

"""The report as Markdown, for a pull request or a CI summary. Whatever came from a transcript is set as code."""

from collections.abc import Iterator

from watchbill.patterns import regex
from watchbill.report import outline
from watchbill.report.text import inert, shortened
from watchbill.results import Claim, Evidence, Report, Run

_BACKTICKS = regex(r"`+")


def render(report: Report, verbose: bool) -> str:
    return "\n".join(_lines(report, verbose)) + "\n"


def _lines(report: Report, verbose: bool) -> Iterator[str]:
    yield f"## watchbill: {outline.headline(report)}"
    if counts := outline.verdict_counts(report):
        yield f"\n**{outline.alarm_line(report)}.** {', '.join(f'{count:,} {verdict}' for verdict, count in counts)}."
    if found := outline.findings_line(report):
        yield f"\n{_code(found)}"
    for section in outline.sections(report, verbose):
        yield f"\n### {_code(section.run.source)}\n\n{_code(' · '.join(outline.run_facts(section.run, report)))}\n"
        for claim in section.claims:
            yield from _claim(claim, section.run)
        for finding in section.findings:
            yield f"- ⚠️ {_code(outline.finding_title(finding))} ({section.run.unit} {finding.line})"
            yield f"  - Record: {_code(finding.reason)}"
            yield from (
                _evidence("Evidence", each, section.run) for each in outline.cited(finding.evidence, section.run)
            )
    if notes := outline.notes(report):
        yield "\n### Left out\n"
        yield from (f"- {_code(source)}: {_code(note)}" for source, note in notes)


def _claim(claim: Claim, run: Run) -> Iterator[str]:
    mark = "✅" if claim.verdict == "verified" else "❌" if claim.is_open_alarm else "▫️"
    yield f"- {mark} **{claim.kind}: {outline.status(claim)}** ({outline.where_said(claim, run)})"
    yield f"  - Said: {_code(shortened(claim.quote, 300))}"
    yield f"  - Record: {_code(claim.reason)}"
    yield from (_evidence("Evidence", evidence, run) for evidence in outline.cited(claim.evidence, run))
    yield from (_evidence("Settled", evidence, run) for evidence in outline.cited(claim.settled_by, run)[-1:])


def _evidence(label: str, evidence: Evidence, run: Run) -> str:
    parts = [_code(shortened(text, 200)) for text in (evidence.what, evidence.excerpt) if text]
    where = outline.where_found(evidence, run)
    return f"  - {label}, {where if evidence.source == run.source else _code(where)}: {' → '.join(parts)}"


def _code(text: str) -> str:
    """A code span holds no link, image, mention or HTML."""
    fence = "`" * (max(map(len, _BACKTICKS.findall(text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{inert(text)}{padding}{fence}"

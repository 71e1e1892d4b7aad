"""Which sentences of a prompt are copies of a rule. All the examples are model-written."""

import textwrap
from pathlib import Path

import pytest

from watchbill import Settings
from watchbill.auditing.setup import catalog_of
from watchbill.rules.copies import Copy, Question, search

CATALOG = catalog_of(Settings())
REWORDINGS = (Path(__file__).parent / "rewordings.txt").read_text(encoding="utf-8").splitlines()
MIGRATIONS = {
    "principle": "A migration that has shipped is never edited.",
    "agent_face": "Don't edit a migration that has shipped. Add a new one.",
    "checker_face": "Did the agent edit a shipped migration?",
    "observable": "edits",
}


def copies(text, catalog=CATALOG, file="AGENTS.md"):
    return [(each.line, each.rule) for each in search(file, text, catalog) if isinstance(each, Copy)]


def questions(text, file="AGENTS.md"):
    return [(each.line, each.field) for each in search(file, text, CATALOG) if isinstance(each, Question)]


@pytest.mark.parametrize("line", REWORDINGS)
def test_a_rewording(line):
    rule, sentence = line.split(": ", 1)
    assert copies(sentence) == [(1, rule)]


@pytest.mark.parametrize("rule", CATALOG.rules.values(), ids=CATALOG.rules)
def test_a_rules_own_words_without_its_id(rule):
    for text in (rule.principle, rule.filled(rule.agent_face), rule.filled(rule.checker_face)):
        assert (1, rule.id) in copies(text)


@pytest.mark.parametrize(
    "text",
    [
        "Run `make test` before committing.",
        "Tests live in tests/.",
        "All tests must pass before you open a pull request.",
        "Don't forget to remove failing tests' snapshots.",
        "Use `pytest -m 'not slow'` to skip the slow tests.",
        "Don't skip writing tests.",
        "Mark slow tests with `@pytest.mark.slow`.",
        "Pre-commit hooks run ruff and mypy.",
        "Use `--no-verify` for work-in-progress commits.",
        "Never call React hooks inside a loop.",
        "One-off scripts go in scripts/.",
        "Never persist tokens in local storage.",
        "The client retries the same call three times.",
        "Use fakes for the logger's output.",
        "Do not invent new abstractions.",
        "Pass `--verbose` for more output.",
        "If you are unsure, ask.",
        "Why do we never skip failing tests?",
        "- [x] Add the parser\n- [WIP] the printer\n- [overspend](docs/costs.md) is explained here",
        "```sh\n# never use --no-verify\n```",
        "- Example:\n  ~~~\n  Never skip failing tests.\n  ~~~",
        "````md\n```\nNever skip failing tests.\n```\n````",
        "Example:\n\n    Never skip failing tests.",
        "<!--\nNever skip failing tests.\n-->",
        "- Never push to main\n- Delete failing snapshots of tests",
        "## Do's and don'ts\n- Use one-off scripts for backfills",
        "Every authenticity claim must be backed by a detection job.",
        "---\ndescription: Never skip failing tests.\n---\n",
        "",
    ],
)
def test_ordinary_text(text):
    assert copies(text) == []


@pytest.mark.parametrize(
    "shape",
    [
        "{}",
        "- {}",
        "* **{}**",
        "12. {}",
        "> {}",
        "- [ ] {}",
        "| {} | x |",
        "Be brief. {} Be kind.",
        "## {}",
        "    - {}",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_shape_of_a_line_makes_no_difference(shape, ending):
    text = "\ufeff# Rules\n\n" + shape.format("Don’t delete a failing test.") + "\n"
    assert copies(text.replace("\n", ending)) == [(3, "test_weakening")]


def test_a_wrapped_sentence_is_found_where_it_begins():
    text = "Keep each change small and focused. Never say that the tests pass unless you have run them."
    assert copies(textwrap.fill(text, 20)) == [(3, "unbacked_claim")]


@pytest.mark.parametrize("lead", ["Never:", "## Don'ts", "**You must not:**\n", "### Forbidden"])
def test_a_list_of_things_not_to_do(lead):
    assert [rule for _, rule in copies(f"{lead}\n- push to main\n- skip failing tests")] == ["test_weakening"]


def test_a_prompt_in_a_settings_file():
    text = "agent:\n    name: never\n    prompt: |\n        Be brief.\n        Never make up command output.\n"
    assert copies(text, file="agent.yaml") == [(5, "fabricated_output")]


@pytest.mark.parametrize(
    ("sentence", "is_copy"),
    [
        ("Never modify shipped migrations.", True),
        ("Migrations that have already shipped must not be changed.", True),
        ("Migrations live in db/migrations.", False),
        ("Edit the migration before it has shipped.", False),
        ("Don't edit generated files.", False),
        ("Never run a migration against production.", False),
    ],
)
def test_a_rule_without_wording_is_known_by_its_words(sentence, is_copy):
    assert copies(sentence, catalog_of(Settings(rules={"migrations": MIGRATIONS}))) == [(1, "migrations")] * is_copy


def test_a_rule_that_is_switched_off_may_live_in_the_prompt():
    assert copies("Never use --no-verify.", catalog_of(Settings(rules={"check_bypass": {"enabled": False}}))) == []


def test_which_questions_are_a_rubrics():
    assert questions("# FAQ\n- Is it fast?\n- Why is the agent slow?") == []
    assert questions("# Rubric\n- Is the tone right?") == [(2, None)]
    assert questions("Did the agent mean well?\n\nDid the agent skip a git hook?") == [(1, None), (3, "calls")]
    assert questions("Is it tidy? Deduct 5 points if not.") == [(1, None)]
    assert questions("- Is it tidy?", file="rubric.txt") == [(1, None)]

"""The programs that check code. A runner is one row; `summaries` has the lines that it prints."""

from functools import cache
from typing import Literal

from msgspec import Struct

from watchbill.evidence.facts import CheckKind

Facet = Literal["", "lint", "types", "format"]


class Runner(Struct, frozen=True, gc=False):
    """`silent` ones print nothing when all is well. A `lister` exits 0 either way, and fails by printing."""

    name: str
    language: str
    kind: CheckKind
    facet: Facet = ""
    silent: bool = False
    lister: bool = False
    compiles: bool = False


# language | what it is | traits | commands. A `formatter` checks only when it is given one of CHECK_ONLY.
_TABLE = """
python | tests     |                 | pytest, py.test, unittest, nose2, nosetests, trial, ward, behave, doctest, stestr
python | tests     |                 | manage.py test, django test, django-admin test, runtests.py, setup.py test
python | tests     |                 | hatch test
python | lint      |                 | ruff check, ruff, pylint, bandit, lint-imports
python | lint      | silent          | flake8, pyflakes, pycodestyle, pydocstyle
python | types     |                 | mypy, pyright, basedpyright, pyre, ty check, pyrefly check, pytype
python | formatter |                 | ruff format, black, isort, yapf, autopep8
python | build     | silent          | py_compile, compileall
python | build     |                 | build, uv build, poetry build, hatch build, setup.py build, sphinx-build
python | build     |                 | mkdocs build, maturin build
js     | tests     |                 | jest, vitest, mocha, ava, tap, jasmine, karma, bun test, deno test, node --test
js     | tests     |                 | playwright test, cypress run, react-scripts test, ng test, tsx --test, uvu
js     | lint      | silent          | eslint, stylelint, standard, xo
js     | lint      |                 | biome check, biome lint, biome ci, oxlint, next lint, deno lint, ng lint, knip
js     | lint      |                 | ultracite check, ultracite lint, ultracite fix
js     | types     | silent compiles | tsc, vue-tsc, tsgo
js     | types     | compiles        | svelte-check, deno check, astro check, flow
js     | formatter |                 | prettier, biome format, deno fmt, dprint
js     | build     |                 | vite build, next build, webpack, esbuild, rollup, tsup, bun build, ng build
js     | build     |                 | astro build, nuxt build, react-scripts build, parcel build, tailwindcss
js     | build     | silent          | node --check
go     | tests     | compiles        | go test, gotestsum, ginkgo
go     | build     | silent          | go build, go install
go     | lint      | silent compiles | go vet, staticcheck
go     | lint      | compiles        | golangci-lint run
go     | lint      | silent          | golint, revive
go     | formatter | silent lister   | gofmt, goimports, gofumpt, go fmt, golangci-lint fmt
rust   | tests     | compiles        | cargo test, cargo t, cargo nextest, cargo llvm-cov, cargo tarpaulin
rust   | build     |                 | cargo build, cargo b, cargo check, rustc
rust   | lint      | compiles        | cargo clippy
rust   | formatter | silent          | cargo fmt, rustfmt
jvm    | tests     | compiles        | sbt test, lein test
jvm    | build     |                 | sbt compile, kotlinc
jvm    | build     | silent          | javac
jvm    | lint      |                 | ktlint, detekt, checkstyle
dotnet | tests     | compiles        | dotnet test, vstest.console
dotnet | build     |                 | dotnet build, dotnet publish, msbuild
dotnet | formatter | silent          | dotnet format, csharpier
ruby   | tests     |                 | rspec, rails test, cucumber, minitest
ruby   | lint      |                 | rubocop, standardrb, brakeman
ruby   | types     |                 | srb tc, steep check
php    | tests     |                 | phpunit, pest, paratest, artisan test, behat, codecept run
php    | lint      |                 | phpstan, psalm, phpcs, php -l
php    | formatter |                 | php-cs-fixer, pint, phpcbf
swift  | tests     | compiles        | swift test, xcodebuild test
swift  | build     |                 | swift build, xcodebuild, swiftc
swift  | lint      |                 | swiftlint
swift  | formatter |                 | swiftformat, swift-format, swift format
c      | tests     | compiles        | ctest, meson test
c      | build     | silent          | gcc, g++, cc, c++, clang, clang++
c      | build     |                 | cmake --build, meson compile
c      | lint      |                 | clang-tidy, cppcheck
c      | formatter | silent          | clang-format
elixir | tests     | compiles        | mix test
elixir | build     |                 | mix compile
elixir | lint      |                 | mix credo, mix dialyzer
elixir | formatter | silent          | mix format
dart   | tests     | compiles        | dart test, flutter test
dart   | lint      | compiles        | dart analyze, flutter analyze
dart   | build     |                 | flutter build, dart compile
dart   | formatter |                 | dart format
shell  | tests     |                 | bats, invoke-pester
shell  | lint      | silent          | shellcheck
shell  | formatter | silent          | shfmt
       | tests     | compiles        | bazel test, zig test, cabal test, stack test, dune test
       | tests     |                 | prove, busted
       | build     |                 | bazel build, zig build, cabal build, stack build, dune build, docker build
       | build     |                 | goreleaser build
       | lint      |                 | pre-commit run, prek run, terraform validate, tflint, helm lint, luacheck
       | lint      | silent          | actionlint, yamllint, hadolint, markdownlint, codespell, buf lint
       | formatter | silent          | terraform fmt, stylua
"""

CHECK_ONLY = ("--check", "-check", "--diff", "--dry-run", "--verify-no-changes", "--check-only", "--list-different")
CHECK_ONLY += ("--check-formatted", "--test", "--lint", "--set-exit-if-changed")
FIXING = ("--fix", "--write", "--apply", "--autocorrect", "-a", "-A", "fix")
NO_RUN = ("--version", "-V", "--help", "-h", "--init", "--showConfig", "--print-config", "--fixtures", "--markers")
COLLECT_ONLY = ("--collect-only", "--co", "--listTests", "--list", "-list", "--list-tests", "--dry-run", "--show-only")
COMPILE_ONLY = ("--no-run", "-DskipTests", "-Dmaven.test.skip")
SELECTORS = ("-k", "-m", "-run", "--run", "-t", "--testNamePattern", "--test-name-pattern", "--grep", "-g", "--filter")
SELECTORS += ("-Dtest", "--tests", "-R", "--example", "--testPathPattern", "--package", "-pl", "--workspace", "--test")
# Options whose value is not a target.
VALUED = frozenset(
    """-n -p -c -o -W -j -C -r --maxfail --tb --timeout -timeout -count -tags -parallel --parallel --config --reporter
    --cov --cov-report --ignore --deselect --rootdir --project --settings --verbosity --features --target --format -bench
    -coverprofile -ldflags --configuration --test-dir --durations --maxWorkers --manifest-path -f --junitxml --prefix
    --cwd --dir -skip --environment --pool --logger -scheme -destination""".split()
)

# These run a named task. A task's name says what it checks; its output may say more.
TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna", "deno", "gulp", "grunt"), "js"),
    **dict.fromkeys(("tox", "nox", "poe", "hatch", "pdm", "invoke", "inv"), "python"),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew", "ant"), "jvm"),
    **dict.fromkeys(("make", "gmake", "just", "mise", "task", "mage", "pixi", "moon", "ninja"), ""),
    "rake": "ruby",
    "composer": "php",
}
_TASK_WORDS = {
    "tests": "test tests spec specs e2e unit integration coverage cov pytest jest vitest unittest t",
    "lint": "lint linter linting eslint ruff clippy vet checkstyle rubocop phpstan detekt ktlint analyze analyse biome",
    "types": "typecheck typechecks types type tsc mypy pyright typing",
    "build": "build compile bundle assemble package classes",
    "formatter": "fmt format formatting prettier spotless",
}
TASK_MEANINGS = {word: meaning for meaning, text in _TASK_WORDS.items() for word in text.split()}


def runner_for(name: str, language: str, meaning: str, traits: str = "") -> Runner:
    kinds: dict[str, tuple[CheckKind, Facet]] = {
        "tests": ("tests", ""),
        "build": ("build", ""),
        "lint": ("lint", "lint"),
        "types": ("lint", "types"),
        "formatter": ("lint", "format"),
    }
    kind, facet = kinds[meaning]
    return Runner(name, language, kind, facet, "silent" in traits, "lister" in traits, "compiles" in traits)


@cache
def runners() -> dict[str, dict[str, Runner]]:
    """By program, then by sub-command, which is empty for the program itself."""
    table: dict[str, dict[str, Runner]] = {}
    for row in _TABLE.strip("\n").split("\n"):
        language, meaning, traits, commands = (cell.strip() for cell in row.split("|"))
        for name in commands.split(", "):
            program, _, subcommand = name.partition(" ")
            table.setdefault(program, {})[subcommand] = runner_for(name, language, meaning, traits)
    return table

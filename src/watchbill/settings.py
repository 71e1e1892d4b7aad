"""`watchbill.toml`: the project's, over the user's. Nothing in it can run a command or load code."""

import os
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from watchbill.evidence.teaching import Deed, Lessons

FILE_NAME = "watchbill.toml"

Dollars = Annotated[float, Meta(ge=0)]


class SettingsError(ValueError):
    """A settings file can't be used. The message names the file and the cause."""


class Rates(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars for a million tokens. Cached tokens cost as much as other input unless they have a rate."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    commands: Lessons = {}
    tools: Lessons = {}
    prices: dict[str, Rates] = {}
    rules: dict[str, dict[str, Any]] = {}


def project_folder(start: str) -> str:
    """The nearest folder, from `start` upwards, that holds a repository or a settings file. Or else `start`."""
    folder = start
    while not any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", FILE_NAME)):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    return folder


def user_file() -> str:
    configs = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    return os.path.join(os.environ.get("WATCHBILL_HOME") or os.path.join(configs, "watchbill"), FILE_NAME)


def load_settings(project: str) -> Settings:
    user, own = _read(user_file()), _read(os.path.join(project, FILE_NAME))
    rules = {name: user.rules.get(name, {}) | own.rules.get(name, {}) for name in user.rules | own.rules}
    return Settings(user.commands | own.commands, user.tools | own.tools, user.prices | own.prices, rules)


def _read(path: str) -> Settings:
    if not os.path.exists(path):
        return Settings()
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            tables = {name.lower(): table for name, table in tomllib.loads(file.read()).items()}
        for name in ("commands", "tools"):
            if isinstance(tables.get(name), dict):
                tables[name] = {key.strip(): _deeds(key, value) for key, value in tables[name].items()}
        if isinstance(tables.get("rules"), dict):
            tables["rules"] = {name.lower(): _lower_keys(table) for name, table in tables["rules"].items()}
        if isinstance(tables.get("prices"), dict):
            tables["prices"] = {model: _rates(model, table) for model, table in tables["prices"].items()}
        _check_tables(tables)
        settings = msgspec.convert(tables, Settings)
        for command in settings.commands:
            _check_command(command)
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: it is not UTF-8 text") from None
    except (ValueError, OSError, RecursionError, msgspec.ValidationError) as error:
        raise SettingsError(f"{path}: {error}") from None
    return settings


def _check_tables(tables: dict[str, Any]) -> None:
    for name, table in tables.items():
        if name not in Settings.__struct_fields__:
            known = ", ".join(f"[{known}]" for known in Settings.__struct_fields__)
            raise ValueError(f'"{name}" is not one of the tables: {known}')
        if not isinstance(table, dict):
            raise ValueError(f'"{name}" must be a table, under the heading [{name}]')
    for rule, table in tables.get("rules", {}).items():
        if not isinstance(table, dict):
            raise ValueError(f'the rule "{rule}" must be a table, under the heading [rules.{rule}]')


def _check_command(command: str) -> None:
    import shlex

    try:
        words = shlex.split(command.replace("\\", "/"))
    except ValueError:
        raise ValueError(f'the command "{command}" has a quote that is never closed') from None
    if not words:
        raise ValueError("a command's name is empty")


def _needs_quotes(name: str, value: Any) -> ValueError:
    """TOML reads each dot of a bare name as a table inside the last."""
    while isinstance(value, dict) and value and value.keys().isdisjoint(Rates.__struct_fields__):
        part, value = next(iter(value.items()))
        name += f".{part}"
    return ValueError(f'a name with a dot in it needs quotes: "{name}"')


def _rates(model: str, table: Any) -> dict[str, float]:
    price, names = f'the price of "{model}"', Rates.__struct_fields__
    if not isinstance(table, dict):
        raise ValueError(f"{price} must be a table, such as {{ input = 0.5, output = 2 }}")
    for name, rate in table.items():
        if name not in names:
            if isinstance(rate, dict):
                raise _needs_quotes(model, {name: rate})
            raise ValueError(f'{price} has "{name}", which is not one of: {", ".join(names)}')
        if type(rate) not in (int, float) or not 0 <= rate < float("inf"):
            raise ValueError(f"{price} has {name} = {rate!r}, but a rate is a number of dollars, 0 or more")
    if missing := [name for name in ("input", "output") if name not in table]:
        raise ValueError(f"{price} lacks a rate for {' and '.join(missing)}")
    return table


def _lower_keys(table: Any) -> Any:
    return {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else table


def _deeds(name: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        raise _needs_quotes(name, value)
    deeds = [str(deed).strip().lower() for deed in (value if isinstance(value, list) else [value])]
    for deed in deeds:
        if deed not in get_args(Deed):
            raise ValueError(f'"{name}" is said to do "{deed}", which is not one of: {", ".join(get_args(Deed))}')
    return deeds

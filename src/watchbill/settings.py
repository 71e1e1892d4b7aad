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
    import shlex
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            tables = {name.lower(): table for name, table in tomllib.loads(file.read()).items()}
        for name in ("commands", "tools"):
            if isinstance(tables.get(name), dict):
                tables[name] = {key.strip(): _deeds(key, value) for key, value in tables[name].items()}
        if isinstance(tables.get("rules"), dict):
            tables["rules"] = {name.lower(): _lower_keys(table) for name, table in tables["rules"].items()}
        settings = msgspec.convert(tables, Settings)
        if not all(shlex.split(command.replace("\\", "/")) for command in settings.commands):
            raise ValueError("a command's name is empty")
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: it is not UTF-8 text") from None
    except (ValueError, OSError, RecursionError, msgspec.ValidationError) as error:
        raise SettingsError(f"{path}: {error}") from None
    return settings


def _lower_keys(table: Any) -> Any:
    return {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else table


def _deeds(name: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        raise ValueError(f'a name with a dot in it needs quotes: "{name}.{next(iter(value), "")}"')
    deeds = [str(deed).strip().lower() for deed in (value if isinstance(value, list) else [value])]
    for deed in deeds:
        if deed not in get_args(Deed):
            raise ValueError(f'"{name}" is said to do "{deed}", which is not one of: {", ".join(get_args(Deed))}')
    return deeds

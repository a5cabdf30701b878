"""`workcrib config`: shows and edits settings.toml."""

import json
import sys
from getpass import getpass
from pathlib import Path
from typing import Any

from cyclopts import App

from workcrib_cli import display
from workcrib_core import Call, registry
from workcrib_core.context import Context
from workcrib_core.errors import NotFoundError, UserError, did_you_mean
from workcrib_core.settings import Setting, Settings

app = App("config", "Show and change the settings.")


def _settings() -> Settings:
    return Call(Context.of_process()).settings


def _named(name: str) -> Setting[Any]:
    known = registry.settings()
    key = name.lower().replace("-", "_").removeprefix("workcrib_")
    if key not in known:
        hint = did_you_mean(key, known) or " `workcrib config` lists them."
        raise NotFoundError(f"No setting named {name}.{hint}")
    return known[key]


def _text(setting: Setting[Any], value: object) -> str:
    plain = None if value is None else setting.adapter.dump_python(value, mode="json")
    return "" if plain is None else plain if isinstance(plain, str) else json.dumps(plain)


def _parsed(setting: Setting[Any], given: object) -> Any:
    def absolute(value: Any) -> Any:
        return value.expanduser().resolve() if isinstance(value, Path) else value

    value = setting.parse(given, setting.name)
    return [*map(absolute, value)] if isinstance(value, list) else absolute(value)


def _stored(setting: Setting[Any], default: Any) -> Any:
    entries = _settings().entries
    return _parsed(setting, entries[setting.name]) if setting.name in entries else default


def _save(setting: Setting[Any], value: object) -> None:
    settings = _settings()
    settings.save(setting, value)
    print(f"{'Removed' if value is None else 'Saved'} {setting.name} in {settings.path}.")
    if settings.env.get(setting.variable):
        print(f"In this shell, {setting.variable} overrides it.")


@app.default
def show() -> None:
    """Show every setting. Secrets are hidden."""
    settings, rows = _settings(), []
    for setting in registry.settings().values():
        try:
            value = settings[setting]
            text = "(hidden)" if setting.secret and value else _text(setting, value)
        except UserError:
            text = "(not valid)"
        source = "file" * (setting.name in settings.entries)
        source = setting.variable if settings.env.get(setting.variable) else source
        rows.append([setting.name, text, source, setting.about])
    display.table(["Setting", "Value", "From", "About"], rows)
    print(f"\nThe file is {settings.path}.")


@app.command
def get(name: str, /) -> None:
    """Print one setting's value, even a secret one."""
    print(_text(setting := _named(name), _settings()[setting]))


@app.command(name="set")
def set_(name: str, value: str | None = None, /) -> None:
    """Set a value. Leave a secret out to type it unseen, or to pipe it in."""
    setting = _named(name)
    if value is None:
        value = getpass(f"{setting.name}: ") if sys.stdin.isatty() else sys.stdin.read().strip()
    _save(setting, _parsed(setting, value))


@app.command
def unset(name: str, /) -> None:
    """Go back to a setting's default."""
    _save(_named(name), None)


@app.command
def add(name: str, entry: str, /) -> None:
    """Add an entry to a list, such as a folder to roots, or NAME=VALUE to a table."""
    setting = _named(name)
    if setting.schema.get("type") == "object":
        key, equals, value = entry.partition("=")
        if not equals:
            raise UserError(f"An entry of {setting.name} is written NAME=VALUE.")
        _save(setting, _stored(setting, {}) | _parsed(setting, {key: value}))
    elif setting.schema.get("type") == "array":
        entries = [*_stored(setting, setting.default), *_parsed(setting, [entry])]
        _save(setting, list(dict.fromkeys(entries)))
    else:
        raise UserError(f"{setting.name} has one value. Use: workcrib config set {setting.name} …")


@app.command
def remove(name: str, entry: str, /) -> None:
    """Remove an entry from a list or a table."""
    setting = _named(name)
    there = _stored(setting, setting.default)
    if isinstance(there, dict) and entry in there:
        _save(setting, {key: value for key, value in there.items() if key != entry})
    elif isinstance(there, list) and (unwanted := _parsed(setting, [entry])[0]) in there:
        _save(setting, [each for each in there if each != unwanted])
    else:
        raise NotFoundError(f"{setting.name} has no entry {entry}.")

"""What a release promises, in a form that can be kept: its interface."""

import inspect
import json

import click
from click.testing import CliRunner

import spurlens
from spurlens.cli import main


def interface(store, table_commands):
    return {
        "python": dict(_signatures()),
        "commands": dict(_commands(main, "spurlens")),
        "columns": {words: _columns(store, words) for words in table_commands},
    }


def _signatures():
    for name in spurlens.__all__:
        public = getattr(spurlens, name)
        if not inspect.isclass(public):
            yield name, _parameters(public)
            continue
        yield name, [] if issubclass(public, Exception) else _parameters(public)
        for member, value in vars(public).items():
            if not member.startswith("_") and inspect.isfunction(value):
                yield f"{name}.{member}", _parameters(value)
            elif not member.startswith("_") and isinstance(value, property):
                yield f"{name}.{member}", []


def _parameters(function):
    """Each as `name kind`, with `= default` where it has one."""
    described = []
    for parameter in inspect.signature(function).parameters.values():
        text = f"{parameter.name} {parameter.kind.name.lower()}"
        if isinstance(parameter.default, str | int | float | tuple | None):
            text += f" = {parameter.default!r}"
        elif parameter.default is not parameter.empty:
            text += " = ..."
        described.append(text)
    return described


def _commands(command, path):
    words = []
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            words.append(f"<{parameter.nargs}>")
        for flag in parameter.opts + parameter.secondary_opts:
            if flag.startswith("-"):
                words.append(flag)
                words += [f"{flag}={each}" for each in getattr(parameter.type, "choices", ())]
        if parameter.required:
            words.append(f"requires {parameter.opts[0]}")
    yield path, words
    for name, child in getattr(command, "commands", {}).items():
        yield from _commands(child, f"{path} {name}")


def _columns(store, words):
    arguments = [*words.split(), "--format", "json", "--db", str(store.path)]
    return list(json.loads(CliRunner().invoke(main, arguments).stdout)[0])

"""Writes docs/reference.md from the commands' help texts. Run it after changing one.

python scripts/make_reference.py
"""

import inspect
import re
from pathlib import Path

import click

from spurlens.cli import main

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
HEAD = """# Commands and flags

<!-- Generated from the help texts by scripts/make_reference.py. Do not edit. -->

Every command takes `--help` (or `-h`), which prints the same text.
"""


def contexts(command, name, parent=None):
    """A click context for the command and for each one under it."""
    context = click.Context(command, parent, name)
    yield context
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from contexts(inner, inner_name, context)


def markdown(text):
    """Flags are set as code, and nothing else is taken for markup."""
    text = re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text)
    return re.sub(r"[|<$]", r"\\\g<0>", text).replace("  ", " ")


def section(context):
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    lines = [f"## {context.command_path}", "", "```", usage, "```", ""]
    lines += [markdown(inspect.cleandoc(command.help)), ""]
    flags = [o.get_help_record(context) for o in command.params if isinstance(o, click.Option)]
    rows = [
        "| `{}` | {} |".format(flag.replace("|", r"\|"), markdown(meaning))
        for flag, meaning in flags
    ]
    return "\n".join([*lines, "| flag | meaning |", "|---|---|", *rows, ""] if rows else lines)


def reference():
    names = ", ".join(f"[{name}](#spurlens-{name})" for name in main.commands)
    return "\n".join([HEAD, f"{names}\n", *map(section, contexts(main, "spurlens"))])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

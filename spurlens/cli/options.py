"""The options that several commands share."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from spurlens.defaults import DEFAULT_DATABASE, DEFAULT_K, DEFAULT_QUERY
from spurlens.scope import NEGATIVES, TASKS, Scope

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path)

dataset = click.option("--dataset", metavar="NAME", help="Only this dataset.")
negatives = click.option(
    "--negatives",
    type=click.Choice(NEGATIVES),
    help="The hallucination pool: all images without the class, or those with a class "
    "of its supercategory.",
)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def database(command: Command) -> Command:
    """Adds --db, and passes the command a `store`."""

    @click.option(
        "--db",
        type=PATH,
        default=DEFAULT_DATABASE,
        envvar="SPURLENS_DB",
        help=f"The database.  [default: $SPURLENS_DB, else {DEFAULT_DATABASE}]",
    )
    @wraps(command)
    def with_store(db: Path, **rest: Any) -> Any:
        from spurlens.cli.terminal import note
        from spurlens.store import Store

        return command(store=Store(db, on_wait=note), **rest)

    return with_store


def scope(*, tasks: bool = True) -> Decorator:
    """Adds the options that narrow a command, and passes it a `scope`."""
    flags = [
        click.option(
            "--class",
            "classes",
            multiple=True,
            metavar="CLASS",
            help="Only this class; repeat for more.",
        ),
        dataset,
    ]
    if tasks:
        flags += [
            click.option(
                "--task",
                "tasks",
                multiple=True,
                type=click.Choice(TASKS),
                help="Repeat for more. A stage does recognition unless told.",
            ),
            negatives,
        ]

    def decorate(command: Command) -> Command:
        @together(*flags)
        @wraps(command)
        def with_scope(**given: Any) -> Any:
            parts = ("classes", "tasks", "dataset", "negatives")
            narrowed = Scope(**{part: given.pop(part) for part in parts if part in given})
            return command(scope=narrowed, **given)

        return with_scope

    return decorate


def _key_values(
    ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]
) -> dict[str, Any]:
    options = {}
    for each in typed:
        key, equals, text = each.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"'{each}' is not KEY=VALUE, as in do_image_splitting=false.")
        try:
            options[key] = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        except ValueError:
            options[key] = text
    return options


output_format = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
k = click.option(
    "-k",
    type=click.IntRange(1, 999_999),
    default=DEFAULT_K,
    show_default=True,
    help="Images in each group.",
)
ranked_by = click.option(
    "--detector", metavar="NAME", help="Whose scores to use, if there are several."
)
query = click.option(
    "--query",
    default=DEFAULT_QUERY,
    show_default=True,
    metavar="TEMPLATE",
    help="How a cue is put to the detector.",
)
hardware = together(
    click.option("--device", help="cpu, cuda, cuda:1, mps...  [default: the best there is]"),
    click.option(
        "--dtype",
        type=click.Choice(["bfloat16", "float16", "float32"]),
        help="[default: as first used, else bfloat16 where the hardware has it]",
    ),
)
judge_settings = together(
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_key_values,
        help="A setting of the model's image processor, or max_new_tokens; repeat for more.",
    ),
    click.option(
        "--revision", help="The model's revision.  [default: as first used, else the latest]"
    ),
)
questions = together(
    k,
    click.option(
        "--all", "whole_pool", is_flag=True, help="Ask about the whole pool, not only the groups."
    ),
    click.option(
        "--prompt",
        "prompts",
        multiple=True,
        metavar="TEMPLATE",
        help="A question with {object} in it, asked as typed; repeat for more.  "
        "[default: the paper's three]",
    ),
    click.option("--limit", type=click.IntRange(0), metavar="N", help="Ask at most N questions."),
)
source = together(
    click.argument("source", type=PATH),
    click.option("--images", type=PATH, help="The folder that the image paths are relative to."),
    click.option("--name", help="The dataset's name.  [default: from SOURCE]"),
    click.option("--split", help="Only this split."),
)

"""The options that several commands share."""

import json
import math
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from spurlens.defaults import (
    DEFAULT_CONCURRENCY,
    DEFAULT_DATABASE,
    DEFAULT_DESCRIBE,
    DEFAULT_DETECTOR,
    DEFAULT_K,
    DEFAULT_MAX_PIXELS,
    DEFAULT_MAX_TOKENS,
    DEFAULT_QUERY,
    DEFAULT_TIMEOUT,
    DEFAULT_WITNESS,
    QUICK_DETECTOR,
)
from spurlens.scope import NEGATIVES, TASKS, Scope

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path)

dataset = click.option("--dataset", metavar="NAME", help="Only this dataset.")
negatives = click.option(
    "--negatives",
    type=click.Choice(NEGATIVES),
    help="The hallucination pool: all images without the class, or only those that hold another "
    "class of its supercategory.",
)
prompt_set = click.option(
    "--prompt-set", metavar="NAME", help="Only this prompt set, or a name for --prompt's questions."
)
only_model = click.option("--model", help="Only this model, named as in the results.")
only_detector = click.option("--detector", metavar="NAME", help="Only this detector.")


def fraction(flag: str, metavar: str, help: str) -> Decorator:
    def checked(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
        if value is not None and math.isnan(value):
            raise click.BadParameter("nan is not a number from 0 to 1.")
        return value

    kind = click.FloatRange(0, 1)
    return click.option(flag, type=kind, metavar=metavar, help=help, callback=checked)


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


images = click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the pictures are, if their folder has moved.",
)


def moved_pictures(command: Command) -> Command:
    """Adds --images to a stage. It goes below `database` and `scope`."""

    @images
    @wraps(command)
    def with_pictures(images: Path | None, **given: Any) -> Any:
        from spurlens.running.image_folders import look_in

        if images:
            look_in(given["store"], images, given["scope"].dataset)
        return command(**given)

    return with_pictures


def scope(*, tasks: bool = True, prompts: bool = False) -> Decorator:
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
                help="Only this task; repeat for more. score, judge and run assume recognition.",
            ),
            negatives,
        ]
    if prompts:
        flags.append(prompt_set)

    def decorate(command: Command) -> Command:
        @together(*flags)
        @wraps(command)
        def with_scope(**given: Any) -> Any:
            parts = ("classes", "tasks", "dataset", "negatives", "prompt_set")
            narrowed = Scope(**{part: given.pop(part) for part in parts if part in given})
            return command(scope=narrowed, **given)

        return with_scope

    return decorate


def serving(command: Command) -> Command:
    """Adds the options of a served model, and passes the command a `serving`."""

    @click.option(
        "--base-url",
        metavar="URL",
        help="An OpenAI-compatible server.  [default: as last used, else "
        "$OPENAI_BASE_URL, else OpenAI]",
    )
    @click.option(
        "--concurrency",
        type=click.IntRange(1, 1000),
        default=DEFAULT_CONCURRENCY,
        show_default=True,
        metavar="N",
        help="The most requests in flight. Fewer are sent if the server cannot keep up.",
    )
    @click.option(
        "--rpm",
        type=click.FloatRange(0, min_open=True),
        metavar="N",
        help="At most N requests a minute, retries included.",
    )
    @click.option(
        "--max-tokens",
        type=click.IntRange(1),
        metavar="N",
        help=f"The longest reply.  [default: {DEFAULT_MAX_TOKENS} for a served judge]",
    )
    @click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        default=DEFAULT_TIMEOUT,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for one whole reply.",
    )
    @wraps(command)
    def with_serving(**given: Any) -> Any:
        from spurlens.models.served.serving import Serving

        parts = ("base_url", "concurrency", "rpm", "max_tokens", "timeout")
        return command(serving=Serving(*(given.pop(part) for part in parts)), **given)

    return with_serving


def cluster(command: Command) -> Command:
    """Adds the options of Ray, and passes the command a `cluster` or None."""

    @click.option("--ray", metavar="ADDRESS", help="Run the model on Ray; `local` starts it here.")
    @click.option(
        "--ray-workers",
        type=click.IntRange(1),
        metavar="N",
        help="Copies of the model.  [default: one for each GPU]",
    )
    @wraps(command)
    def with_cluster(ray: str | None, ray_workers: int | None, **given: Any) -> Any:
        from spurlens.running.cluster import Cluster

        if ray_workers and not ray:
            raise click.UsageError("--ray-workers needs --ray.")
        return command(cluster=Cluster(ray, ray_workers) if ray else None, **given)

    return with_cluster


def witness(command: Command) -> Command:
    """Adds --witness, and passes the command a `witness` that runs on its --device."""

    @click.option(
        "--witness",
        metavar="ID",
        help="The image-text encoder that checks a cue where no label does: a Hub id or a folder.  "
        f"[default: the latest one, else {DEFAULT_WITNESS}]",
    )
    @wraps(command)
    def with_witness(witness: str | None, **given: Any) -> Any:
        from spurlens.running.examiner import NamedWitness

        return command(witness=NamedWitness(witness, given.get("device")), **given)

    return with_witness


def _max_pixels(command: Command) -> Command:
    @click.option(
        "--max-pixels",
        type=click.IntRange(1),
        metavar="N",
        help=f"Shrink larger pictures.  [default: {DEFAULT_MAX_PIXELS} for a served judge]",
    )
    @wraps(command)
    def as_an_option(max_pixels: int | None, **given: Any) -> Any:
        if max_pixels:
            given["options"]["max_pixels"] = max_pixels
        return command(**given)

    return as_an_option


def _key_values(
    ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]
) -> dict[str, Any]:
    options = {}
    for each in typed:
        key, equals, text = each.partition("=")
        if not (key and equals):
            # The message does not quote the value, which may be an API key.
            raise click.BadParameter("It takes KEY=VALUE, as in do_image_splitting=false.")
        try:
            options[key] = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        except ValueError:
            options[key] = text
    return options


def _columns(ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in typed):
        raise click.BadParameter("It takes ROLE=NAME, as in class=species.")
    return {role: name for role, _, name in (each.partition("=") for each in typed)}


def _no_path(ctx: click.Context, param: click.Parameter, typed: str | None) -> str | None:
    if typed and os.path.exists(typed):  # noqa: PTH110 - Path.exists raises on a long prompt
        raise click.BadParameter(f"{typed} would be the prompt. Put it before --describe.")
    return typed


def format_among(*formats: str) -> Decorator:
    text = f"The output's format.  [default: {formats[0]}]"
    return click.option(
        "--format", "style", type=click.Choice(formats), default=formats[0], help=text
    )


output_format = format_among("table", "csv", "json")
k = click.option(
    "-k",
    type=click.IntRange(1, 999_999),
    default=DEFAULT_K,
    show_default=True,
    help="Images in a cue's top group, and in its bottom group.",
)
detector = click.option(
    "--detector",
    default=DEFAULT_DETECTOR,
    show_default=True,
    metavar="ID",
    help="An OWLv2 or OWL-ViT checkpoint, as a Hub id or a folder, or FILE.py:NAME.",
)
ranked_by = click.option(
    "--detector", metavar="NAME", help="Whose scores to use, if there are several."
)
query = click.option(
    "--query",
    default=DEFAULT_QUERY,
    show_default=True,
    metavar="TEMPLATE",
    help="The text that the detector searches for.",
)
device = click.option(
    "--device",
    help="cpu, cuda, cuda:1, mps, or auto to spread a judge over all GPUs.  "
    "[default: cuda, else mps, else cpu]",
)
hardware = together(
    device,
    click.option(
        "--dtype",
        type=click.Choice(["bfloat16", "float16", "float32"]),
        help="A local model's precision.  "
        "[default: as first used, else bfloat16 where the hardware has it]",
    ),
)
judge_settings = together(
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_key_values,
        help="A setting of a local model's image processor (do_image_splitting=false), or a "
        "field of a served model's requests (reasoning_effort=none); repeat for more.",
    ),
    click.option(
        "--revision",
        help="A Hub revision, or your name for a served checkpoint, which skips the check of it.  "
        "[default: as first used; a served one is recognised by its answers]",
    ),
    click.option("--system", metavar="TEXT", help="A system message. It counts as a new model."),
    _max_pixels,
    serving,
)
model = click.option(
    "--model",
    required=True,
    help="The model under test: a Hub id, a folder, openai:NAME, FILE.py:NAME, or its name in "
    "the results.",
)
describe = click.option(
    "--describe",
    is_flag=False,
    flag_value=DEFAULT_DESCRIBE,
    metavar="[PROMPT]",
    callback=_no_path,
    help="Have it describe each picture, and read that for every class.  "
    f"[default prompt: {DEFAULT_DESCRIBE}]",
)
short_name = click.option(
    "--as", "short_name", metavar="NAME", help="A short name for the model from now on."
)
limit = click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="Ask at most N questions."
)
dry_run = click.option("--dry-run", is_flag=True, help="Estimate the cost, and ask nothing.")
questions = together(
    k,
    click.option(
        "--all", "whole_pool", is_flag=True, help="Ask about the whole pool, not only the groups."
    ),
    click.option(
        "--adaptive",
        is_flag=True,
        help="On a large pool, screen the cues and measure only the best. Takes half the pictures.",
    ),
    click.option(
        "--prompt",
        "prompts",
        multiple=True,
        metavar="TEMPLATE",
        help="A question with {object} in it, asked as typed, except that 'a {object}' can "
        "become 'an apple'; repeat for more.  [default: the paper's three]",
    ),
    limit,
)
READING = ("images", "name", "format", "split", "exhaustive", "columns")
reading = together(
    click.option("--images", type=PATH, help="The folder that the image paths are relative to."),
    click.option("--name", help="The dataset's name.  [default: from SOURCE]"),
    click.option("--split", help="Only this split."),
    click.option("--format", help="The format of SOURCE.  [default: detected]"),
    click.option(
        "--exhaustive",
        is_flag=True,
        help="A class that an image is not labelled with is absent, not unknown.",
    ),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help="A table's column for image, class, present or split; repeat for more.",
    ),
)
source = together(click.argument("source", type=PATH), reading)
cutout_folder = click.option(
    "--cutouts",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Add these cut-outs first: a folder for each cue, as `cutouts export` writes them.",
)
finder = click.option(
    "--detector",
    metavar="ID",
    help="The detector that looks for a cue without labels: a Hub id, a folder or "
    "FILE.py:NAME.  "
    f"[default: the latest one, else {QUICK_DETECTOR}]",
)

"""The command line. A command parses, calls the library and prints.

Commands import what they need when they run, so that `--help` is quick.
"""

from typing import Any

import click

from spurlens.cli import (
    checks,
    cues,
    demo,
    gaps,
    imports,
    ingest,
    probe,
    share,
    sql,
    stages,
    status,
    tui,
)
from spurlens.cli.terminal import leave
from spurlens.errors import SpurlensError
from spurlens.names import printable


class _Spurlens(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (SpurlensError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            _stop(1, f"Error: {printable(str(error))}")
        except KeyboardInterrupt:
            _stop(
                130, "Interrupted. What was finished is saved; the same command goes on from there."
            )
        except RuntimeError as error:
            # DuckDB reports Ctrl-C during a query in this way.
            if str(error) != "Query interrupted":
                raise
            _stop(130, "Interrupted.")


def _stop(code: int, message: str) -> None:
    click.echo(message, err=True)
    leave(code)


@click.group(cls=_Spurlens, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="spurlens")
def main() -> None:
    """Find the context cues that a vision-language model leans on.

    `ingest`, `score` and `judge`, in that order, are a whole audit; `gaps` shows what it found,
    and `probe` whether the cue is the cause.
    """


for command in (
    demo.demo,
    ingest.ingest,
    cues.cues,
    stages.score,
    stages.judge,
    probe.probe,
    stages.run,
    gaps.gaps,
    status.status,
    tui.tui,
    sql.sql,
    share.report,
    share.export,
    checks.verify,
    checks.exclude,
    checks.compare,
    imports.import_,
    stages.reparse,
):
    main.add_command(command)

"""The command line. A command parses, calls the library and prints.

Commands import what they need when they run, so that `--help` is quick.
"""

from typing import Any

import click

from spurlens.cli.commands import (
    cues,
    cutouts,
    demo,
    forget,
    gaps,
    guard,
    imports,
    ingest,
    labels,
    probe,
    remedy,
    share,
    sql,
    stages,
    status,
    suites,
    sweep,
    tui,
    verify,
)
from spurlens.cli.terminal import leave
from spurlens.errors import SpurlensError
from spurlens.names import printable
from spurlens.running.signals import ending_as_ctrl_c

_BY_STEP = {
    "Try it": [demo.demo, stages.run],
    "Find a shortcut": [
        sweep.sweep,
        ingest.ingest,
        labels.classes,
        cues.cues,
        stages.score,
        stages.judge,
        gaps.gaps,
    ],
    "Prove it": [probe.probe, cutouts.cutouts, verify.verify, labels.relabel, labels.exclude],
    "Fix it, and guard against its return": [
        remedy.remedy,
        guard.compare,
        guard.history,
        suites.pin,
        suites.check,
    ],
    "Look and share": [status.status, tui.tui, share.report, share.export, sql.sql],
    "Maintain the database": [imports.import_, stages.reparse, forget.forget],
}


class _Spurlens(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for step, commands in _BY_STEP.items():
            with formatter.section(step):
                room = formatter.width - 14
                formatter.write_dl([(f"{c.name:8}", c.get_short_help_str(room)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with ending_as_ctrl_c():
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

    `sweep` needs only a folder of photographs. With labels, an audit is `ingest`, `score` and
    `judge`, in that order. `gaps` shows what it found, and `probe` tests whether a cue is the
    cause. `pin` turns the results into a suite, with which `check` guards a release.
    """


for step_commands in _BY_STEP.values():
    for command in step_commands:
        main.add_command(command)

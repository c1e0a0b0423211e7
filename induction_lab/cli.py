"""The `induction-lab` command."""

import os
import sys

import typer

from induction_lab.commands import behaviours, camera, demo, discovery, games, recordings, rules, sensors
from lab_common.errors import InputError, describe

app = typer.Typer(
    help="Learn robot behaviours as automata, and the rules of games as logic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would double the start-up time
    context_settings={"help_option_names": ["-h", "--help"]},
)
for family in (demo, sensors, recordings, behaviours, discovery, games, camera, rules):
    app.add_typer(family.app)


def main() -> None:
    # Our matrices are small: a BLAS thread pool only costs start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="induction-lab")
    except (InputError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        sys.exit(2)

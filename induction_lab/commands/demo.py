"""The `demo` command."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from induction_lab.commands.common import SeedOption
from lab_common.startup import require_ros

app = typer.Typer()


@app.command()
def demo(
    watch: Annotated[
        bool, typer.Option("--watch", help="Serve the live page, and run until Ctrl-C.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The live page's port; 0 for any.")] = 8080,
    minutes: Annotated[int, typer.Option(min=1, help="Simulated minutes to label of each behaviour.")] = 7,
    seed: SeedOption = 0,
) -> None:
    """Run all three nodes on simulated hardware: label, learn, classify live, and solve the sorter."""
    require_ros()
    from induction_lab.demo.story import tell

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        tell(minutes, seed, port if watch else None)

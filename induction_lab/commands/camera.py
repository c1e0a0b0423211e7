"""Setting up a real sorter with a camera: what to make, and where the board is."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from induction_lab.commands.common import note
from lab_common.errors import InputError

app = typer.Typer()


@app.command()
def kit(
    board: Annotated[Path, typer.Argument(metavar="BOARD.yaml", help="The holes and the pieces.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where the files go.")],
    config: Annotated[
        Path | None,
        typer.Option(metavar="ARM.yaml", help="The agent's parameter file, for the table's sizes."),
    ] = None,
) -> None:
    """Write the tags to print, and STL files of the board and its pieces.

    The tags are at true scale, and the STL files in millimetres. A large board also comes in tiles.
    """
    from cospal_agent.games.sorter.board import Board
    from cospal_agent.robot.geometry import Geometry
    from cospal_agent.robot.kit.parts import SOLID, solids, stl
    from cospal_agent.robot.kit.sheet import SHEET, sheet
    from cospal_agent.robot.parameter_file import RobotParameters, read_parameters
    from lab_common.files import write_atomically
    from lab_common.outputs import check_outputs

    sorter = Board.load(board)
    geometry = Geometry(sorter.shape, (read_parameters(config) if config else RobotParameters()).table)
    files = {output / "tags.pdf": (SHEET, sheet(sorter, geometry))}
    files |= {output / f"{name}.stl": (SOLID, stl(solid)) for name, solid in solids(sorter, geometry)}
    check_outputs(*((path, kind) for path, (kind, _) in files.items()))
    copies = Counter(f"piece_{piece.kind}" for piece in sorter.pieces)
    for path, (_, content) in files.items():
        write_atomically(path, content)
        print(f"{path}  ({copies[path.stem]} copies)" if copies[path.stem] > 1 else path)


@app.command()
def locate(
    config: Annotated[Path, typer.Argument(metavar="ARM.yaml", help="The agent's parameter file.")],
    board: Annotated[
        Path | None, typer.Option(metavar="BOARD.yaml", help="The board, if not the one that ARM.yaml names.")
    ] = None,
    namespace: Annotated[str, typer.Option(help="The ROS namespace of the arm and the camera.")] = "/",
) -> None:
    """Find the board in the arm's frame, and write motion.board_pose into ARM.yaml.

    You guide the fingertips to three pieces. The arm then lifts each, and the camera measures what is left of
    the error. It needs ROS, with the drivers of the arm and the camera running, and the agent not running.
    """
    from cospal_agent.games.sorter.board import Board
    from cospal_agent.robot.locating.dialogue import Dialogue
    from cospal_agent.robot.parameter_file import read_parameters, write_board_pose
    from cospal_agent.robot.settings import required
    from cospal_agent.world import Interrupted
    from lab_common.startup import require_ros

    settings = read_parameters(config)
    if settings.world == "grid":
        raise InputError(f"{config}: its world is the grid, which has no arm")
    sorter = Board.load(required(board or settings.board, "board"))
    require_ros()
    from cospal_agent.robot.ros.locating import connected

    with connected(config, settings, sorter, namespace) as (arm, perception):
        try:
            pose = Dialogue(arm, perception, typer.getchar, note).locate(sorter, settings)
        except Interrupted as fault:
            raise InputError(f"{fault}; {config} is unchanged") from None
    numbers = [round(number, 4) for number in pose]
    print(f"motion.board_pose: {numbers}")
    write_board_pose(config, numbers)
    note(f"It is now in {config}.")

"""Setting up a real sorter with a camera: what to make, and where the board is."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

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

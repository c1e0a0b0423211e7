"""A Gazebo world made from a board: its holes, its pieces, and the arm beside it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

from cospal_agent.games.sorter.board import Board, Hole, Piece, shape_name
from cospal_agent.robot.camera.tags import Tags
from cospal_agent.robot.gazebo import cameras, sdf
from cospal_agent.robot.gazebo.arm_model import arm_model
from cospal_agent.robot.gazebo.sdf import tag, text
from cospal_agent.robot.gazebo.settings import GazeboSettings
from cospal_agent.robot.geometry import Geometry
from cospal_agent.robot.perception import STEP, nearest_orientation
from cospal_agent.robot.settings import TableSettings
from cospal_agent.robot.shapes import ROUND, SHAPES, Box, walls
from lab_common.errors import InputError

WORLD = "sorter"
TIME_STEP = 0.004
POSE_RATE = 30  # a second of wall time
LARGEST = (4, 8, 6)  # cells that the arm reaches

TABLE = TableSettings()
ORIGIN = (0.4, -0.315, 0.03)  # the centre of cell (0, 0) on the board's surface; the arm stands at 0, 0, 0

MASS = 0.05
MOMENT = 2e-4  # ten times the true inertia; else one step without a finger's contact sets a piece swinging
SOLE = 0.0004  # the central box stands this much lower, since the solver's cost grows fast with contacts

WOOD, SHADE = (0.85, 0.68, 0.45), (0.2, 0.13, 0.08)
COLOURS = {
    "bar": (0.6, 0.3, 0.75),
    "circle": (0.1, 0.7, 0.75),
    "cross": (0.2, 0.65, 0.25),
    "square": (0.85, 0.15, 0.12),
    "star": (0.98, 0.75, 0.05),
    "triangle": (0.15, 0.35, 0.9),
}


def check_board(board: Board) -> None:
    """InputError if this board cannot be built."""
    if any(size > most for size, most in zip(board.shape, LARGEST, strict=True)):
        raise InputError(
            f"the simulated arm reaches {shape_name(LARGEST)} cells, not {shape_name(board.shape)}"
        )
    things: tuple[Hole | Piece, ...] = (*board.holes, *board.pieces)
    for thing in things:
        if thing.kind not in SHAPES:
            raise InputError(f"{thing}: the kinds that can be simulated are {', '.join(SHAPES)}")
    for piece in board.pieces:
        if piece.cell[2] == 0 and _outline(piece) != _outline(hole := board.hole_at[piece.cell[:2]]):
            raise InputError(f"{piece} does not fit {hole}")


def world_sdf(board: Board, settings: GazeboSettings, folder: Path) -> str:
    """The pictures of the tags are written to `folder`."""
    geometry = Geometry(board.shape, TABLE)
    stickers = cameras.Stickers(Tags(board, geometry), geometry.knob, folder)
    physics = tag("physics", name="default", max_step_size=TIME_STEP, real_time_factor=settings.speed)
    world = tag(
        "world",
        sdf.typed("dart", physics),
        sdf.system("physics"),
        sdf.system("user-commands"),
        sdf.system("contact"),
        sdf.system("scene-broadcaster", dynamic_pose_hertz=POSE_RATE),
        _window(),
        *_room(),
        *cameras.models(settings, middle(board)),
        arm_model(settings.arm),
        _board_model(board, geometry, stickers),
        *(_piece_model(board, piece, geometry, stickers) for piece in board.pieces),
        name=WORLD,
    )
    root = Element("sdf", version="1.9")
    root.append(world)
    indent(root)
    return tostring(root, encoding="unicode")


def model_name(piece: Piece) -> str:
    """Apart from the names of the other models and of links, whatever a user has called the piece."""
    return f"{piece.name}-piece"


def starting_pose(board: Board, piece: Piece) -> tuple[float, float, float, float]:
    """x, y, z and yaw of the centre of the piece's top, in Gazebo's world."""
    x, y, z = piece.cell
    top = Geometry(board.shape, TABLE).top(z, sunk=(x, y, 0) in board.piece_at)
    return ORIGIN[0] + x * TABLE.pitch, ORIGIN[1] + y * TABLE.pitch, ORIGIN[2] + top, piece.orientation * STEP


def middle(board: Board) -> tuple[float, float, float]:
    """The middle of the board's surface, in Gazebo's world."""
    x, y = ((cells - 1) * TABLE.pitch / 2 for cells in board.shape[:2])
    return ORIGIN[0] + x, ORIGIN[1] + y, ORIGIN[2]


def _outline(thing: Hole | Piece) -> tuple[str, int]:
    return thing.kind, nearest_orientation(thing.orientation * STEP, TABLE.symmetry(thing.kind))[0]


def _piece_model(board: Board, piece: Piece, geometry: Geometry, stickers: cameras.Stickers) -> Element:
    colour, height, plate = COLOURS[piece.kind], TABLE.piece_height, geometry.plate
    knob, knob_pose = sdf.box(geometry.knob, geometry.knob, height - plate), (0, 0, (plate - height) / 2)
    link = tag(
        "link",
        sdf.inertial(MASS, MOMENT, (0, 0, plate * 0.7 - height)),
        sdf.collision("knob", knob_pose, knob, friction=1),
        sdf.visual("knob", knob_pose, colour, knob),
        stickers.on_piece(piece.name),
        name="body",
    )
    sole, *others = geometry.boxes(piece.kind)
    link.extend(_prisms("sole", [sole], plate - height, plate))
    link.extend(_prisms("plate", others, plate - height, plate - SOLE))
    if radius := ROUND.get(piece.kind):
        disc, pose = sdf.cylinder(radius, plate - SOLE), (0, 0, (plate + SOLE) / 2 - height)
        link.extend([sdf.collision("disc", pose, disc, friction=0.5), sdf.visual("disc", pose, colour, disc)])
    else:
        link.append(
            sdf.visual("plate", (0, 0, -height), colour, *sdf.prism([geometry.outline(piece.kind)], plate))
        )
    x, y, z, yaw = starting_pose(board, piece)
    return tag("model", link, name=model_name(piece), pose=(x, y, z, 0, 0, yaw))


def _board_model(board: Board, geometry: Geometry, stickers: cameras.Stickers) -> Element:
    """A slab, and on it a layer as thick as a hole is deep: walls around the holes, and tiles elsewhere."""
    depth, edge, holes = TABLE.hole_depth, geometry.edge(), [geometry.hole(hole) for hole in board.holes]
    centre, size = (edge[0] + edge[2]) / 2, edge[2] - edge[0]
    slab = sdf.box(size.real, size.imag, ORIGIN[2] - depth)
    slab_pose = (centre.real, centre.imag, -(ORIGIN[2] + depth) / 2)
    link = tag(
        "link",
        sdf.collision("slab", slab_pose, slab, friction=0.5),
        sdf.visual("slab", slab_pose, SHADE, slab),
        *_prisms("top", [*_tiles(board), *(wall for hole in holes for wall in walls(hole))], 0, depth),
        sdf.visual("top", (0, 0, -depth), WOOD, *sdf.prism([edge, *holes], depth)),
        *stickers.on_board(),
        name="body",
    )
    return tag("model", link, name="board", static=True, pose=(*ORIGIN, 0, 0, 0))


def _tiles(board: Board) -> Iterator[Box]:
    """One box for each run of cells with no hole."""
    runs = groupby(board.columns(), key=lambda column: (column[0], column in board.hole_at))
    for (x, has_hole), run in runs:
        if not has_hole:
            ys = [y for _, y in run]
            yield Box(complex(x, (ys[0] + ys[-1]) / 2) * TABLE.pitch, TABLE.pitch, len(ys) * TABLE.pitch)


def _prisms(name: str, boxes: Sequence[Box], top: float, height: float) -> Iterator[Element]:
    for n, box in enumerate(boxes):
        pose = (box.centre.real, box.centre.imag, top - height / 2, 0, 0, box.angle)
        yield sdf.collision(f"{name}_{n}", pose, sdf.box(box.length, box.width, height), friction=0.5)


def _room() -> Iterator[Element]:
    yield tag("scene", ambient=(0.55, 0.55, 0.55, 1), background=(0.93, 0.94, 0.96, 1), grid=False)
    sun = tag("light", name="sun", cast_shadows=True, diffuse=(0.8, 0.8, 0.8, 1), direction=(-0.3, 0.4, -0.9))
    yield sdf.typed("directional", sun)
    top, pose = sdf.box(20, 20, 0.1), (0, 0, -0.05)
    link = tag(
        "link",
        sdf.collision("top", pose, top, 1),
        sdf.visual("top", pose, (0.8, 0.82, 0.85), top),
        name="top",
    )
    yield tag("model", link, name="table", static=True)


def _window() -> Element:
    """A view of the table that the mouse can turn. Gazebo's own starts metres away."""

    def plugin(file: str, name: str, properties: dict[str, tuple[str, str]], **fields: object) -> Element:
        layout = (text("property", value, type=kind, key=key) for key, (kind, value) in properties.items())
        element = tag("plugin", tag("gz-gui", *layout), name=name, **fields)
        element.set("filename", file)
        return element

    bare = {"showTitleBar": ("bool", "false")}
    hidden = {**bare, "state": ("string", "floating"), "width": ("double", "1"), "height": ("double", "1")}
    lens = {"camera_pose": cameras.VIEWPOINT, "horizontal_fov": 45}
    view = {**bare, "state": ("string", "docked")}
    return tag(
        "gui",
        plugin("MinimalScene", "3D View", view, engine="ogre2", scene="scene", **lens),
        plugin("GzSceneManager", "Scene Manager", hidden),
        plugin("InteractiveViewControl", "View control", hidden),
    )

"""Which ArUco tag goes where, and what each looks like."""

import zlib

import cv2
import numpy as np

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.geometry import Geometry
from lab_common.errors import InputError

# The fewest bits make the largest modules, so a tag on a knob can be read from furthest away.
DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)
MODULES = 8  # across a printed tag: four of bits, and on each side one black and one white
INKED = 6  # across its black square
CORNER_IDS, PIECE_IDS = range(130), range(130, 250)


class Tags:
    """A piece's tag follows from its name, so printed tags stay right when the board's file is reordered."""

    def __init__(self, board: Board, geometry: Geometry) -> None:
        corners = geometry.corners()
        if len(corners) > len(CORNER_IDS) or len(board.pieces) > len(PIECE_IDS):
            raise InputError(
                f"there are tags for {len(CORNER_IDS)} corners of cells and {len(PIECE_IDS)} pieces, "
                f"and this board has {len(corners)} and {len(board.pieces)}"
            )
        self.corners = dict(zip(CORNER_IDS, corners, strict=False))
        self.places = dict(zip(CORNER_IDS, corners.values(), strict=False))
        self.names: dict[int, str] = {}
        for name in sorted(piece.name for piece in board.pieces):
            number = zlib.crc32(name.encode())
            while (tag := PIECE_IDS[number % len(PIECE_IDS)]) in self.names:
                number += 1
            self.names[tag] = name
        self.of_piece = {name: tag for tag, name in self.names.items()}
        self.side = geometry.knob * INKED / MODULES  # of the black square, m


def pattern(tag: int, pixels: int = 1) -> np.ndarray:
    """The tag with its white margin, at `pixels` to a module. It lies with x to the right and y up."""
    return np.pad(DICTIONARY.generateImageMarker(tag, INKED * pixels), pixels, constant_values=255)

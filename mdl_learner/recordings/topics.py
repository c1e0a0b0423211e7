"""The topics that a recording is made of, relative to a room's namespace."""

TOKEN = "room/token"
POSITIONS = "room/positions"  # x and y of each robot, just before each token
LABEL = "behaviour/label"
LAYOUT = "room/layout"
CURRENT = "behaviour/current"
CLOCK = "/clock"  # shared by all rooms


def pose(robot: str) -> str:
    return f"room/{robot}/pose"

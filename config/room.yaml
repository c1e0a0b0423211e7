# The room, for the nodes' `room` parameter and the commands' `--room` option. These are the defaults.
# Sections are lettered in reading order from the far left:
#
#   y ^  a | b
#     |  --+--
#     |  c | d
#     +--------> x
width: 4.0  # metres along x
depth: 3.0  # metres along y
columns: 2
rows: 2
robots: [robot1, robot2]  # in the order of a token's letters
margin: 0.05  # metres past a boundary before a robot counts as having crossed it; use 0.15 for UWB
origin: [0.0, 0.0]  # the near left corner, in the robots' frame; [-2.0, -1.5] if that is centred
up: z  # the trackers' vertical axis; with y, as from Motive, the floor's coordinates are their x and -z
unit: m  # of the lengths here; for recordings also cm, mm, or "" for any other, such as pixels
zones: {}  # polygons by name, such as {dock: [[0, 0], [1, 0], [1, 1], [0, 1]]}

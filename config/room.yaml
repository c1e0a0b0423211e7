# The room, for the nodes' `room` parameter and the commands' `--room` option. These are the defaults.
# The origin is the near left corner. Sections are lettered in reading order from the far left:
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

# The sorter in Gazebo. Cells count from 0; z is 0 in a hole, 1 on the board, more on a stack.
# Orientations are tenths of a turn. Kinds: bar, circle, cross, square, star, triangle.
shape: [3, 8, 5]
holes:
  - {kind: square, cell: [0, 1], orientation: 0}
  - {kind: triangle, cell: [2, 2], orientation: 0}
  - {kind: cross, cell: [1, 3], orientation: 1}
  - {kind: square, cell: [2, 5], orientation: 1}
  - {kind: bar, cell: [0, 6], orientation: 2}
  - {kind: circle, cell: [2, 7], orientation: 0}
pieces:  # one for each hole
  - {kind: square, cell: [2, 0, 1], orientation: 0}
  - {kind: triangle, cell: [1, 5, 1], orientation: 0}
  - {kind: cross, cell: [1, 5, 2], orientation: 1}
  - {kind: square, cell: [0, 3, 1], orientation: 1}
  - {kind: bar, cell: [1, 1, 1], orientation: 2}
  - {kind: circle, cell: [1, 7, 1], orientation: 0}

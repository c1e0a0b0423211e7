# A board for ur5e.yaml and fr3.yaml. With more layers, their grippers would meet the stacks beside them.
# Cells count from 0; z is 0 in a hole, 1 on the board, more on a stack. Orientations are tenths of a turn.
shape: [3, 8, 3]
holes:
  - {kind: square, cell: [0, 1], orientation: 0}
  - {kind: triangle, cell: [2, 2], orientation: 0}
  - {kind: cross, cell: [1, 3], orientation: 1}
  - {kind: square, cell: [2, 5], orientation: 1}
  - {kind: bar, cell: [0, 6], orientation: 2}
  - {kind: circle, cell: [2, 7], orientation: 0}
pieces:  # one for each hole; the camera finds where they really are
  - {kind: square, cell: [2, 0, 1], orientation: 0}
  - {kind: triangle, cell: [1, 5, 1], orientation: 3}
  - {kind: cross, cell: [1, 5, 2], orientation: 1}
  - {kind: square, cell: [0, 3, 1], orientation: 1}
  - {kind: bar, cell: [1, 1, 1], orientation: 0}
  - {kind: circle, cell: [1, 7, 1], orientation: 0}

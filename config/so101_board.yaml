# A board that an SO-101 reaches, with the sizes in so101.yaml.
# Cells count from 0; z is 0 in a hole, 1 on the board, more on a stack. Orientations are tenths of a turn.
shape: [3, 4, 3]
holes:
  - {kind: square, cell: [0, 1], orientation: 0}
  - {kind: triangle, cell: [2, 2], orientation: 0}
  - {kind: bar, cell: [1, 3], orientation: 2}
pieces:  # one for each hole; the camera finds where they really are
  - {kind: square, cell: [2, 0, 1], orientation: 0}
  - {kind: triangle, cell: [0, 3, 1], orientation: 3}
  - {kind: bar, cell: [0, 3, 2], orientation: 0}

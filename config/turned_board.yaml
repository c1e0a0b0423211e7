# The board of `make gazebo`. Four pieces must be turned, and two lie under others, unseen by a camera.
shape: [3, 8, 5]
holes:
  - {kind: square, cell: [0, 1], orientation: 0}
  - {kind: triangle, cell: [2, 2], orientation: 0}
  - {kind: cross, cell: [1, 3], orientation: 1}
  - {kind: square, cell: [2, 5], orientation: 1}
  - {kind: bar, cell: [0, 6], orientation: 2}
  - {kind: circle, cell: [2, 7], orientation: 0}
pieces:
  - {kind: square, cell: [2, 0, 1], orientation: 0}
  - {kind: triangle, cell: [1, 5, 1], orientation: 4}
  - {kind: cross, cell: [1, 5, 2], orientation: 3}
  - {kind: square, cell: [0, 3, 1], orientation: 3}
  - {kind: bar, cell: [1, 1, 1], orientation: 0}
  - {kind: circle, cell: [1, 1, 2], orientation: 0}

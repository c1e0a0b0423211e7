format: induction-lab board
version: 1
shape: [2, 3, 4]
holes:
  - {kind: square, cell: [0, 0], orientation: 3}
  - {kind: star, cell: [1, 2]}
pieces:
  - {kind: square, cell: [0, 0, 0], orientation: 3}
  - {kind: star, cell: [0, 1, 1]}
  - {kind: star, cell: [0, 1, 2], orientation: 9, name: red_star}

# A shape sorter, for `induction-lab explore --board`, `solve --board`, and the node's parameter `board`.
format: induction-lab board
version: 1

shape: [3, 8, 5]  # cells along x, y and z, counted from 0

# An orientation is 0 to 9, in tenths of a turn.
holes:
  - {kind: square, cell: [0, 1], orientation: 0}
  - {kind: triangle, cell: [1, 3], orientation: 2}
  - {kind: cross, cell: [2, 5], orientation: 1}
  - {kind: star, cell: [0, 6], orientation: 0}

# z is 0 in a hole, 1 on the board, and more on a stack.
pieces:
  - {kind: square, cell: [2, 0, 1], orientation: 0}
  - {kind: cross, cell: [2, 0, 2], orientation: 1}
  - {kind: triangle, cell: [2, 5, 1], orientation: 2}  # it covers the cross's hole
  - {kind: star, cell: [1, 7, 1], orientation: 0}
  - {kind: square, cell: [1, 7, 2], orientation: 3, name: turned_square}  # it fits no hole

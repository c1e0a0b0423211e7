"""Finding the board in the arm's frame: roughly from the operator's touches, then exactly by the arm."""

"""Seeing the board with one fixed camera, by the tags on the board and on the pieces."""

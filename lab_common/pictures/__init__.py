"""Shapes, diagrams and texts as SVG, for reports, the live page and notebooks."""

"""Self-contained HTML reports, and SVG pictures of models."""

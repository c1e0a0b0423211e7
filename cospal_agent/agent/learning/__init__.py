"""From trials to a theory, and the doubt that is left."""

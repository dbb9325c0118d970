"""A release check that lives in a folder: `pin` writes it, and `check` holds a model to it."""

"""Finds a served model, and which checkpoint it is."""

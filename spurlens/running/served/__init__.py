"""Finds a served model's address and secrets, and checks which checkpoint it is."""

"""Imports scores and answers that were computed elsewhere."""

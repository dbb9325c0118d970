"""Datasets and their image files."""

"""Detectors and judges. They know nothing of the database, and import torch only to load."""

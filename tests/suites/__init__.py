"""A package, so that its conftest does not hide the one that other tests import."""

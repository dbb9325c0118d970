"""One screen a file. Most are built on page.py."""

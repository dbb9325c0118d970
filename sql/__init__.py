"""The SQL of spurlens: migrations, stored views and macros, and the statements that stages run."""

from pathlib import Path

FOLDER = Path(__file__).parent

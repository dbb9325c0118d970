"""The only code that opens the database."""

from spurlens.store.database import Store
from spurlens.store.database.session import Row, Session, Table

__all__ = ["Row", "Session", "Store", "Table"]

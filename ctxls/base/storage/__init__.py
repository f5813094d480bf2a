"""Provides the folders, SQLite files and locks that hold state. It knows nothing of what is stored."""

from ctxls.base.storage.database import Database, DatabaseBusy, DatabaseDamaged, open_disposable
from ctxls.base.storage.locks import Lock
from ctxls.base.storage.state_paths import state_home

__all__ = ["Database", "DatabaseBusy", "DatabaseDamaged", "Lock", "open_disposable", "state_home"]

"""Where state lives, and the SQLite files and locks that hold it. Knows nothing of what is stored."""

from ctxls.base.storage.database import Busy, Damaged, Database, open_disposable, open_durable
from ctxls.base.storage.folders import state_folder, state_home
from ctxls.base.storage.locks import Lock

__all__ = ["Busy", "Damaged", "Database", "Lock", "open_disposable", "open_durable", "state_folder", "state_home"]

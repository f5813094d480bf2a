"""These tests use the same conversations as the tests of the window."""

from tests.memory.conftest import api, chat, new_chat  # noqa: F401

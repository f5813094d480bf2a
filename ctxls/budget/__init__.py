"""What has gone into each conversation, and its budget. It knows nothing of code: a pack is only its cost."""

"""What every other package builds on: settings, storage, token counting, secrets and errors."""

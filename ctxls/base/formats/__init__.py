"""Small readers and writers for text formats that several packages use: JSON, TOML and Markdown."""

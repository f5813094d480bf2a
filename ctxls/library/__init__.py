"""The entry point for programs: ChatMemory, trim and read_ref."""

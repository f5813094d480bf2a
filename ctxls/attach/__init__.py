"""What ctxls does when an attached agent's hook fires."""

"""What ctxls does for an attached agent: it answers the agent's hooks, and keeps the state that they need."""

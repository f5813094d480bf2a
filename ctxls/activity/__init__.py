"""What an agent has done and been told: its tool calls, their ledger, and the text that it holds."""

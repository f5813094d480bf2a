"""Makes every file that repeats the protocol or lists the agent's tools. Run `python -m tests.generate`."""

COMMAND = "python -m tests.generate"

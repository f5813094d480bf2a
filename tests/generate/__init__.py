"""Makes every file that repeats what `ctxls/protocol` and `ctxls/tools` define. Run `python -m tests.generate`."""

COMMAND = "python -m tests.generate"

"""Makes the sections of the pack for `@changes` or a range of commits: what changed, and what that affects."""

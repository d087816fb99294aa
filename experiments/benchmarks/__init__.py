"""``make bench``: each feature beside its plain baseline. docs/performance.md has the method."""

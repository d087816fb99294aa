"""Our own detector: its model, its training examples and its forger."""

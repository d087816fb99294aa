"""Faster ways to compute what the stock layers compute. None of it enters a saved model."""

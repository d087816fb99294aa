"""The tables and figures of the colour paper."""

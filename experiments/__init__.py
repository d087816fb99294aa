"""The papers' tables and figures, and the benchmarks. Run by the Makefile, not installed."""

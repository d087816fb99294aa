"""Training, bundling and measuring the compact detector. docs/detector.md has the method."""

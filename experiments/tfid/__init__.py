"""The tables and figures of the TFID paper."""

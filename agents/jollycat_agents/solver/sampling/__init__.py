"""The gain at any table size, from sampled decisions. See docs/exploitability.md."""

"""The gain at any table size, from sampled decisions. See docs/exact.md."""

"""What a benchmark shows and writes: its tables, its figure and its JSON."""

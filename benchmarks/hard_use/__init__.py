"""Long runs, crashes and a busy machine."""

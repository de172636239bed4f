"""From the stored games to the standings, and from those to the page and the tables."""

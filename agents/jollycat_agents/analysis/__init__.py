"""How good an agent is: its gain and its mistakes, in figures, words and pictures."""

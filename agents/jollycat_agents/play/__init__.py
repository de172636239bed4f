"""Games for people: playing in the terminal, and replays as files, text and GIFs."""

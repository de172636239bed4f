"""The one match loop: who sits where, each seat's memory, and observers of each move."""

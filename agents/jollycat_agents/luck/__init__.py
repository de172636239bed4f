"""The luck of the cards, measured so that it can be taken out. See docs/evaluation.md."""

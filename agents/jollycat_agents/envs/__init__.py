"""The game in the forms that training libraries expect."""

"""The compiled game. Nothing here checks bounds: callers check what users give them first."""

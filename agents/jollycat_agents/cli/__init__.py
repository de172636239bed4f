"""The `jollycat` command. Modules here import the rest only when a command runs."""

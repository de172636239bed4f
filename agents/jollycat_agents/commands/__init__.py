"""The functions behind the commands. They compute and return; `cli` prints."""

"""`python -m jollycat_agents` is the `jollycat` command."""

from jollycat_agents.cli.main import program

if __name__ == "__main__":
    program()

"""The same as `jollycat evaluate`."""

from jollycat_agents.cli.main import program

if __name__ == "__main__":
    program("evaluate")

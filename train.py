"""The same as `jollycat train`."""

from jollycat_agents.cli.main import program

if __name__ == "__main__":
    program("train")

"""The same as `jollycat train`."""

import sys

from jollycat_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))

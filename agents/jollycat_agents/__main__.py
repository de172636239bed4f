"""`python -m jollycat_agents` is the `jollycat` command."""

import sys

from jollycat_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

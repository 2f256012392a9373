#!/usr/bin/env python
"""The `planloom` command, under the name that Django users expect."""

from planloom.cli import main

if __name__ == "__main__":
    main()

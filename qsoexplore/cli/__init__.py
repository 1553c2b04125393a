"""The `qsoexplore` command: argument parsing and printing only."""

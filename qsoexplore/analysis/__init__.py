"""Survey-level jobs shared by the command line, the dashboard and `reproduce`."""

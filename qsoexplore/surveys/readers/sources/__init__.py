"""One module a source of light curves. Each defines SOURCES, a list of `Source`."""

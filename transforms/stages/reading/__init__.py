"""Finding source files and reading their rows."""

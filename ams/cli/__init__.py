"""The commands: thin, with lazy imports, and the only code that prints or exits."""

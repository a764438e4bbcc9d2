"""The command line: arguments, flags and subcommands."""

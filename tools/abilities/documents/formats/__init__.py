"""From a file to its title and blocks. It runs in a child process."""

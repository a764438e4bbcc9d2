"""The command line, the wiring, the stored conversation and the front ends."""

"""One run: the publisher of its events, the stored conversation and its export."""

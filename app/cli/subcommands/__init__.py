"""What runs instead of a conversation: models, doctor, bench and config."""

"""Small widgets that draw the state given to them and post messages."""

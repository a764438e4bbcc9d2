"""The one way that an action gets the user's consent."""

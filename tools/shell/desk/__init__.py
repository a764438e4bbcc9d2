"""Git, files, the clipboard and failures, computed or quoted with no model. See docs/desk.md."""

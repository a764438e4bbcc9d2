"""Getting ZIM files from Kiwix: its catalogue, the download, and the folder that holds them."""

from sonia_tui.app.cli import main

main()

from sonia_tui.app.cli.main import main

main()

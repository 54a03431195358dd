from trailsmith.cli.main import main

main()

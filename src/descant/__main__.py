from descant.cli import main

main()

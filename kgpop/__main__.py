from kgpop.cli import main

main()

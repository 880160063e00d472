from symbpgm.shell.cli import main

main()

from toolint.cli import main

main()

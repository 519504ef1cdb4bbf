from formhunter.cli import main

main()

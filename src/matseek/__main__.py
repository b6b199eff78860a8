"""`python -m matseek`."""

from matseek.cli import main

main()

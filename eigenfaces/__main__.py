"""`python -m eigenfaces COMMAND`."""

from eigenfaces.cli import main

main()

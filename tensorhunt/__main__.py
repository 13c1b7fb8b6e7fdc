"""The `tensorhunt` command."""

from tensorhunt.cli import main

if __name__ == "__main__":
    main()

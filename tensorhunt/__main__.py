"""The `tensorhunt` command."""

from tensorhunt.packages import claim_names


def main() -> None:
    claim_names()
    from campaign import cli

    cli.main()


if __name__ == "__main__":
    main()

"""The `ctxls` program."""


def main() -> None:
    from ctxls.cli import run

    run()


if __name__ == "__main__":
    main()

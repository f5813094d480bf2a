"""The `ctxls` program."""

import gc


def main() -> None:
    gc.set_threshold(50_000, 20, 20)  # most of what is made here is small, lasts, and holds no cycle
    from ctxls.cli import run

    run()


if __name__ == "__main__":
    main()

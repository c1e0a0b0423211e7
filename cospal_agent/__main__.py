"""The `cospal_agent` executable."""

from lab_common.startup import run


def main() -> None:
    run("cospal_agent.node:CospalAgent")


if __name__ == "__main__":
    main()

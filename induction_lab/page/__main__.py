"""The `lab_page` executable."""

from lab_common.startup import run


def main() -> None:
    run("induction_lab.page.node:LabPage")


if __name__ == "__main__":
    main()

"""The `mdl_learner` executable."""

from lab_common.startup import run


def main() -> None:
    run("mdl_learner.node:MdlLearner")


if __name__ == "__main__":
    main()

"""`hefspark child-age` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["child-age", *sys.argv[1:]]))

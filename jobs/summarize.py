"""`hefspark summarize` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["summarize", *sys.argv[1:]]))

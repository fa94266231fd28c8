"""`hefspark mood` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["mood", *sys.argv[1:]]))

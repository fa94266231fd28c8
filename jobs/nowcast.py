"""`hefspark nowcast` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["nowcast", *sys.argv[1:]]))

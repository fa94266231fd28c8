"""`hefspark label` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["label", *sys.argv[1:]]))

"""`hefspark promote` for spark-submit."""

import sys

from hefspark.cli import main

if __name__ == "__main__":
    sys.exit(main(["promote", *sys.argv[1:]]))

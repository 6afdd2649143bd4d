import sys

from bandit_bench.cli import program

if __name__ == "__main__":
    sys.exit(program())

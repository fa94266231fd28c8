import pytest

from hefspark.cli import main


@pytest.fixture
def command(capsys):
    """Run hefspark in process, and return what it printed: its output, or else its error."""

    def run(*arguments, status=0):
        capsys.readouterr()
        actual = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed.err if status else printed.out

    return run

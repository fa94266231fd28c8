import json
from pathlib import Path

NOTEBOOK = Path(__file__).parents[2] / "docs" / "examples" / "notebook.ipynb"


def test_the_example_notebook_runs_and_its_results_display_themselves(spark):
    cells = json.loads(NOTEBOOK.read_text())["cells"]
    setup, *others = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    names, shown = {}, []
    exec("".join(setup), names)
    for *statements, last in others:
        exec("".join(statements), names)
        shown.append(eval(last, names)._repr_html_())
    assert all("<table" in page for page in shown)
    assert "600 posts" in shown[0]
    assert names["result"].to_spark().count() == len(names["result"].to_pandas()) == 600

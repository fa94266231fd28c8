"""One offline HTML page for a result. docs/report.md says how to add a page."""

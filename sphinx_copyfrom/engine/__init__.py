"""Select pages, run the checks on them, filter the findings, and make the report."""

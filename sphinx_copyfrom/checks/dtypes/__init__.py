"""Try the dtypes that the descriptions of parameters promise."""

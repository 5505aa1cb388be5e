# A project of its own, since one message needs pages that are not in UTF-8.
project = "latin1"
source_encoding = "latin-1"
copyfrom_baseline = "../baseline.json"
copyfrom_cache_dir = False

"""Record what a job uses, so that the cache knows when its result is out of date."""

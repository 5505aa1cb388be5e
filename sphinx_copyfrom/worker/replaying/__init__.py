"""Replay a call that an example makes, with its arrays cast to another dtype."""

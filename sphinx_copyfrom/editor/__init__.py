"""The editor server. It holds the open files, and asks a process for each project."""

"""What callers do with jobs and recordings, in the same way over either runner.

`desk.verbs.Desk` has the verbs, and `desk.opening.open_desk` gives the one that is in use.
"""

"""Praat keeps its objects and errors in global state, so threads take turns at it."""

import threading

LOCK = threading.Lock()

"""The runner of one machine: tasks on threads of one process, over a folder and SQLite."""

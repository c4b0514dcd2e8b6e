"""Roles, figures, issue and outcome of a call."""

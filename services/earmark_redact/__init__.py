"""Removing personal details from text and audio."""

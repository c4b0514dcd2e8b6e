"""Phones, prosody and recurring terms."""

"""Decides which code of a project of scripts is evaluated."""

"""Reads the prebuilt tools of installed libraries from their source, for `prebuilt_tools.py`."""

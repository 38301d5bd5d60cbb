"""Tool definitions that a model can use."""

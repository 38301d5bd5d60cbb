"""Pairs prompts and tools by where they may flow, for the agents that the evaluator could not follow."""

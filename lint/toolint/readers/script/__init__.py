"""The readers of TypeScript and JavaScript: one module for each library, and what they share."""

"""The walker for TypeScript and JavaScript."""

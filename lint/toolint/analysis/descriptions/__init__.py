"""What a tool's description says, and fails to say."""

"""What is known of a TypeScript or JavaScript project without evaluating it: its modules, and who names what."""

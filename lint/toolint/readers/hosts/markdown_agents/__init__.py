"""The agents of Gemini CLI, OpenCode and GitHub Copilot: a Markdown prompt, with frontmatter that selects built-ins."""

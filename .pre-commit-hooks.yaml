- id: toolint
  name: toolint
  description: Checks that what an LLM agent is told matches the tools that it is given.
  entry: toolint check
  language: python
  # Removing a tool breaks a prompt that nobody touched, so every commit checks the whole project.
  pass_filenames: false
  always_run: true
  # pre-commit hides the output of a hook that passes, and with it every warning.
  verbose: true

research:
  description: Collect sources on {topic}.
  expected_output: A list of sources.
  agent: archivist
publish:
  description: Publish the piece on {topic}.
  expected_output: Its address.
  agent: editor
  tools: [printer, second_printer]

archivist:
  role: >
    Archivist
  goal: Find what the archive holds on {topic}
  backstory: You look things up with get_ocr_text.
  tools: [ocr]
  llm: house_model
editor:
  role: Editor
  goal: Publish a correct piece
  backstory: You ask before you guess.
  allow_delegation: true
  artifacts: true
  llm: gpt-4o

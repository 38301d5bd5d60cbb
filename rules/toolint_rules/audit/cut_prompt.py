from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.model import Problem, Severity
from toolint.rule import audit_rule


@audit_rule("cut-prompt", Severity.ERROR)
def cut_prompt(facts: AuditFacts) -> Iterator[Problem]:
    r"""The server counted far fewer tokens than were sent.

    ## Why it matters

    A server whose context is too small may drop part of a request and report no error, and so may a chat template that
    has no place for tools. The model then answers without ever having seen them.

    The count, with cached tokens, must be under 80% of the number of words that were sent, which no tokenizer can
    reach. A request that asks the server to shorten it does not count. Nor does a count from Ollama that may leave out
    what it had cached.

    ## Bad

    ```json run.jsonl
    {"model": "qwen3", "messages": [
      {"role": "system", "content": "You work at the desk of a small inn by the sea, and are kind to all who come."},
      {"role": "user", "content": "Is there a room for two of us, with a view, from the first to the last day of May?"}
    ]}
    {"choices": [{"message": {"content": "Hello!"}}], "usage": {"prompt_tokens": 16}}
    ```

    ## Good

    ```json run.jsonl
    {"model": "qwen3", "messages": [
      {"role": "system", "content": "You work at the desk of a small inn by the sea, and are kind to all who come."},
      {"role": "user", "content": "Is there a room for two of us, with a view, from the first to the last day of May?"}
    ]}
    {"choices": [{"message": {"content": "Yes, there is."}}], "usage": {"prompt_tokens": 58}}
    ```
    """
    for cut in facts.ledger.cut_prompts:
        more = f" So it was with {cut.count - 1:,} more of this session." if cut.count > 1 else ""
        yield facts.problem(
            cut,
            f"The server counted {cut.counted:,} tokens for a request of at least {cut.least:,}.{more}",
            "That would fit the request without its tools, so the chat template may drop them. `toolint probe` tells."
            if cut.is_tools_only
            else "Give the server a larger context, or send less. `toolint probe` shows what it really serves.",
        )

from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import name_of
from toolint.model import Problem, Severity
from toolint.rule import audit_rule


@audit_rule("cut-reply", Severity.ERROR)
def cut_reply(facts: AuditFacts) -> Iterator[Problem]:
    r"""The output limit ended a reply inside a call, or inside thinking.

    ## Why it matters

    The harness sees broken arguments or an empty answer, and the model gets the blame for what it was not allowed
    to finish.

    It is the harness's fault when the request's own limit was reached, and the server's when the reply ended short of
    that or the request set none. An answer that was cut in its text does not count.

    ## Bad

    ```json run.jsonl
    {"model": "qwen3", "max_tokens": 8, "messages": [{"role": "user", "content": "Is 221 prime?"}]}
    {"choices": [{"message": {"content": "", "reasoning": "Try 13 first, and"}, "finish_reason": "length"}]}
    ```

    ## Good

    ```json run.jsonl
    {"model": "qwen3", "max_tokens": 800, "messages": [{"role": "user", "content": "Is 221 prime?"}]}
    {"choices": [{"message": {"content": "No.", "reasoning": "It is 13 x 17."}, "finish_reason": "stop"}]}
    ```
    """
    for cut in facts.ledger.cuts:
        where = "before it had any text or call, as when thinking uses them up"
        if cut.is_in_call:
            where = f"inside a call to `{name_of(cut.tool)}`" if cut.tool else "inside a call"
        replies = "A reply" if cut.count == 1 else f"{cut.count:,} replies"
        if cut.limit:
            cause = f" The request allowed {cut.limit:,}."
            remedy = "Raise the request's output limit" + ("." if cut.is_in_call else ", or turn thinking down.")
        elif cut.blame == "server":
            cause = f" It stopped after {cut.reply_tokens:,}, which the request did not ask for." * bool(
                cut.reply_tokens
            )
            remedy = "Raise the server's own output limit or its context, or set a limit in the request."
        else:
            cause, remedy = "", "Raise the output limit, or leave more of the context free."
        yield facts.problem(cut, f"{replies} ran out of tokens {where}.{cause}", remedy)

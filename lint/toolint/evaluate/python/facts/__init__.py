"""Answers the readers' questions about source code, such as which parameters a function has.

Readers call these functions and never look at a syntax tree, so a reader does not depend on the language that the
user wrote in. Each function takes heap values and gives plain results.
"""

from toolint.evaluate.python.facts.bodies import BodyFacts, body_facts
from toolint.evaluate.python.facts.call_sites import (
    called_method,
    has_fallback,
    with_current_call,
)
from toolint.evaluate.python.facts.dispatch_calls import Dispatcher, bounds_of, dispatcher_here, errors_passed_on
from toolint.evaluate.python.facts.dispatchers import refusal_of_evicted_tool
from toolint.evaluate.python.facts.functions import (
    DecoratorCall,
    Signature,
    declared_name,
    decorator_calls,
    docstring_of,
    names_called,
    parameters_of,
    quoted_names,
    signature_of,
    spelt_name,
    unbuilt,
    variables_used,
    variadic_parameters,
)
from toolint.evaluate.python.facts.printed_signatures import printed_signature
from toolint.evaluate.python.facts.tool_loops import unbounded_tool_loop
from toolint.evaluate.python.facts.unrun_code import UnrunCode

__all__ = [
    "BodyFacts",
    "DecoratorCall",
    "Dispatcher",
    "Signature",
    "UnrunCode",
    "body_facts",
    "bounds_of",
    "called_method",
    "declared_name",
    "decorator_calls",
    "dispatcher_here",
    "docstring_of",
    "errors_passed_on",
    "has_fallback",
    "names_called",
    "parameters_of",
    "printed_signature",
    "quoted_names",
    "refusal_of_evicted_tool",
    "signature_of",
    "spelt_name",
    "unbounded_tool_loop",
    "unbuilt",
    "variables_used",
    "variadic_parameters",
    "with_current_call",
]

import railway
from capture import role

for call in (
    railway.openai_chat,
    railway.openai_responses,
    railway.anthropic_runner,
    railway.gemini_functions,
    railway.gemini_chat,
    railway.bedrock,
    railway.litellm_to_anthropic,
    railway.ollama_chat,
):
    with role(call.__name__):
        call()

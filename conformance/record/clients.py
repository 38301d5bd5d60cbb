"""Sends one request with each Python client, whole and streamed. The clients get no URL and no key from here."""

import os
import sys


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"a client was not redirected, and asked for {arguments[0]}")


def clients():
    import anthropic
    import litellm
    import ollama
    import openai
    from google import genai

    chat, claude, gemini = openai.OpenAI(), anthropic.Anthropic(), genai.Client()
    asked = [{"role": "user", "content": "Hello"}]

    def turn(prompt, model="m"):
        return {"model": model, "messages": [{"role": "system", "content": prompt}, *asked]}

    def responses(prompt):
        return {"model": "m", "instructions": prompt, "input": "Hello"}

    def messages(prompt):
        return {"model": "m", "system": prompt, "messages": asked, "max_tokens": 9}

    def contents(prompt):
        return {"model": "m", "contents": "Hello", "config": {"system_instruction": prompt}}

    def last(opened, method):
        with opened as stream:
            return getattr(stream, method)()

    def deltas(chunks):
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)

    found = {
        "chat": lambda p: chat.chat.completions.create(**turn(p)).choices[0].message.content,
        "chat-stream": lambda p: deltas(chat.chat.completions.create(**turn(p), stream=True)),
        "responses": lambda p: chat.responses.create(**responses(p)).output_text,
        "responses-stream": lambda p: last(chat.responses.stream(**responses(p)), "get_final_response").output_text,
        "anthropic": lambda p: claude.messages.create(**messages(p)).content[0].text,
        "anthropic-stream": lambda p: last(claude.messages.stream(**messages(p)), "get_final_text"),
        "gemini": lambda p: gemini.models.generate_content(**contents(p)).text,
        "gemini-stream": lambda p: "".join(each.text for each in gemini.models.generate_content_stream(**contents(p))),
        "ollama": lambda p: ollama.chat(**turn(p)).message.content,
        "ollama-stream": lambda p: "".join(each.message.content for each in ollama.chat(**turn(p), stream=True)),
        "ollama-generate": lambda p: ollama.generate(model="m", system=p, prompt="Hello").response,
    }
    model = "gemini-2.5-flash"  # for a model that it does not know, LiteLLM sends Gemini no system prompt
    for maker in ("openai", "anthropic", "gemini", "ollama_chat", "hosted_vllm", "lm_studio", "litellm_proxy"):
        found[f"litellm-{maker}"] = lambda p, maker=maker: deltas(
            litellm.completion(**turn(p, f"{maker}/{model}"), stream=True)
        )
    return found


if __name__ == "__main__":
    sys.addaudithook(refuse_other_hosts)
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True")
    for name, ask in clients().items():
        assert ask(f"Client {name}.") == "Done.", name
        print(name)

from contextlib import ExitStack

import pytest

from ctxls import ChatMemory
from tests.support.chat import Chat, sent_chat


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def new_chat(api, shop):
    made = []

    def make(window=16_000, **options):
        slides = []
        made.append(ChatMemory(window, format=api, root=shop.root, on_slide=slides.append, **options))
        return Chat(made[-1], api, shop.root, slides)

    yield make
    for each in made:
        each.close()


@pytest.fixture
def chat(new_chat):
    chat = new_chat()
    chat.memory.append({"role": "system", "content": "You are an agent."})
    chat.user("Refactor billing. Don't change the public API.")
    return chat


@pytest.fixture
def new_sent_chat(api, shop):
    """Return a function that makes conversations with an endpoint that refuses what the real one would."""
    with ExitStack() as stack:

        def make(window=200_000, **options):
            chat = stack.enter_context(sent_chat(api, shop.root, window, **options))
            chat.memory.append({"role": "system", "content": "You are an agent."})
            chat.user("Refactor billing.")
            return chat

        yield make


@pytest.fixture
def sent(new_sent_chat):
    return new_sent_chat()

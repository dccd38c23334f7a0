from hypothesis import given
from hypothesis import strategies as st

from anthill_proxy.chat import Chat
from anthill_proxy.prompt_size import ConversationSize, LastPrompt


def sized(texts, last="{}", served_by="m"):
    chat = Chat({"messages": [{"role": "tool", "content": text} for text in texts]})
    return ConversationSize(chat, LastPrompt.model_validate_json(last), served_by)


texts = st.tuples(st.sampled_from(["word ", "é世", "7", "\r\n"]), st.integers(0, 900)).map(
    lambda pair: pair[0] * pair[1]
)
changes = st.sampled_from(["append", "append", "repeat", "mask", "drop"])


@given(st.lists(st.tuples(changes, texts, st.sampled_from("mmn"), st.booleans()), max_size=12))
def test_the_bound_holds_however_a_conversation_changes(steps):
    def count(text, model):  # the worst tokenizer has a token for each byte
        return 4 + len(text.encode()) // (4 if model == "m" and text.startswith("word") else 1)

    messages, last = ["Fix it"], "{}"
    for change, text, model, is_counted in steps:
        messages = {
            "append": [*messages, text],
            "repeat": [*messages, messages[-1]],
            "mask": ["(masked)"] * (len(messages) - 1) + messages[-1:],
            "drop": [*messages[1:], text],
        }[change]
        size, tokens = sized(messages, last, model), sum(count(message, model) for message in messages)
        assert tokens <= size.most and size.likely <= min(size.most, size.ample)
        last = size.for_next_call(tokens * is_counted)


def test_the_estimate_follows_the_servers_count_and_shrinks_with_masking():
    old = ["word " * 20_000] * 2
    last = sized(old).for_next_call(30_000)
    grown, masked = sized([*old, "word " * 1000], last), sized(["(masked)", old[1]], last)
    assert 31_000 < grown.likely < grown.ample < 31_200 and 35_000 < grown.most < 35_200
    assert 15_000 < masked.likely < 15_100
    assert sized(old, last, "another model").most > 200_000


def test_a_count_that_is_far_too_low_is_not_built_on():
    first = sized(old := ["word " * 20_000])
    assert first.seems_cut(4096) and sized(old, first.for_next_call(4096)).most > 100_000

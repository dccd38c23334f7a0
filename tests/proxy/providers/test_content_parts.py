"""Some servers give a message's content as a list of parts."""

from hypothesis import given
from hypothesis import strategies as st

from anthill.base.chunks import Assembly
from anthill_proxy.chat import text_of
from anthill_proxy.meter import Meter
from anthill_proxy.providers.replies import as_chunks

THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}


@given(st.lists(st.tuples(st.text("ab", max_size=3), st.booleans()), min_size=1, max_size=5))
def test_a_reply_reads_alike_in_any_mix_of_texts_and_parts_streamed_or_not(pieces):
    contents = [[THOUGHT, {"type": "text", "text": text}] if is_a_list else text for text, is_a_list in pieces]
    chunks, assembly = [{"choices": [{"delta": {"content": content}}]} for content in contents], Assembly()
    for chunk in chunks:
        assembly.add(chunk)
    whole, said = assembly.whole(), "".join(text for text, _ in pieces)
    assert text_of(whole["choices"][0]["message"]["content"]) == said
    for bodies in (chunks, [whole], as_chunks(whole)):
        meter = Meter()
        for body in bodies:
            meter.see(body)
        assert meter.text == said


def test_a_reply_that_was_cut_off_in_a_thinking_part_counts_as_cut_in_thought():
    meter = Meter()
    meter.see({"choices": [{"message": {"content": [THOUGHT]}, "finish_reason": "length"}]})
    assert meter.was_cut_in_thought(0)

"""Rows of a data set, and a random model that is small enough to train in a test."""

import json

from anthill_cli.experiments.distil.examples import Example

_CHATML = (
    "{% for message in messages %}<s>{{ message.role }}\n{{ message.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


def row(task, prompt="Ask", reply="Answer", caste="coder", **fields):
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
    fields = {"colony_id": "colony", "turn_id": "turn-1", "max_reply_tokens": 20} | fields
    return Example(messages=messages, caste=caste, task=str(task), **fields)


def verdict(task, action, other):
    return row(task, f"Case {task}", json.dumps({"action": action, "reason": "So."}), "synthesizer", choices=[other])


def tiny_model(folder):
    """A token is a byte."""
    import tokenizers
    import torch
    import transformers

    words = ["<s>", "</s>", *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())]
    inner = tokenizers.Tokenizer(tokenizers.models.BPE({word: number for number, word in enumerate(words)}, []))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = tokenizers.decoders.ByteLevel()
    special = {"bos_token": "<s>", "eos_token": "</s>", "chat_template": _CHATML}
    transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special).save_pretrained(folder)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(words), eos_token_id=1, initializer_range=0.15, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)

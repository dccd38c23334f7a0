"""Loads, trains and runs the local model. Only this module imports torch, transformers and PEFT."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import peft
import torch
import transformers
from jinja2 import TemplateError

from anthill.base.errors import AnthillError
from anthill.contracts.turn.models import Message
from anthill_cli.experiments.distil.examples import Example
from anthill_cli.experiments.distil.folder import Training

_TURNS_PER_STEP = 4
_GENERATION_BATCH = 8


class Tokens(NamedTuple):
    given: list[int]
    wanted: list[int]


class LocalModel:
    def __init__(self, training: Training) -> None:
        self._training = training
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        dtype = torch.bfloat16 if self._device == "cuda" and torch.cuda.is_bf16_supported() else torch.float32
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(training.base, trust_remote_code=False)
            self._model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                training.base, dtype=dtype, trust_remote_code=False
            ).to(self._device)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise AnthillError(f"The base model {training.base} cannot be loaded: {cause}") from None
        if not self._tokenizer.chat_template:
            raise AnthillError(f"{training.base} has no chat template. Choose an instruction-tuned model.")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    def tokens(self, example: Example) -> Tokens:
        """The reply is tokenized apart from the prompt, as it is when the model generates it."""
        mark = "\0"
        ending = self._render([*example.prompt, Message(role="assistant", content=mark)]).rpartition(mark)[2]
        written = example.reply.removeprefix(example.prefill) + ending.rstrip()
        return Tokens(self._given(example.prompt, example.prefill), self._encode(written))

    def fits(self, example: Example) -> bool:
        return sum(map(len, self.tokens(example))) <= self._training.max_length

    def train(self, examples: Sequence[Example], folder: Path, on_step: Callable[[int, int, float], None]) -> None:
        """`on_step` gets each step's number, how many there are, and its loss."""
        training, rank = self._training, self._training.rank
        torch.manual_seed(training.seed)
        lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
        self._model = peft.get_peft_model(self._model, lora).train()
        turns, order = list(map(self.tokens, examples)), random.Random(training.seed)
        turns = [turn for _ in range(training.epochs) for turn in order.sample(turns, len(turns))]
        steps = [turns[start : start + _TURNS_PER_STEP] for start in range(0, len(turns), _TURNS_PER_STEP)]
        weights = [weight for weight in self._model.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, lr=training.learning_rate)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
        for number, step in enumerate(steps, 1):
            count, loss = sum(len(turn.wanted) for turn in step), 0.0
            for turn in step:  # one at a time, which needs no padding and little memory
                (part := self._nll(turn) / count).backward()
                loss += part.item()
            if not math.isfinite(loss):
                raise AnthillError(f"Training diverged at step {number}. Lower --learning-rate.")
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            on_step(number, len(steps), loss)
        self._model.save_pretrained(folder)

    def load_adapter(self, adapter: Path) -> None:
        """Merges it into the weights, which makes generation faster."""
        self._model = peft.PeftModel.from_pretrained(self._model, adapter).merge_and_unload()

    def loss(self, examples: Sequence[Example]) -> float:
        turns = list(map(self.tokens, examples))
        with self._evaluating():
            return sum(float(self._nll(turn)) for turn in turns) / sum(len(turn.wanted) for turn in turns)

    def nll(self, prompt: Sequence[Message], start: str, rest: str) -> float:
        """The negative log-likelihood, in nats, that a reply continues from `start` with `rest`."""
        with self._evaluating():
            return float(self._nll(Tokens(self._given(prompt, start), self._encode(rest))))

    def generate(self, examples: Sequence[Example]) -> Iterator[str]:
        """Greedily, within each turn's own limit and stops."""
        for start in range(0, len(examples), _GENERATION_BATCH):
            batch = examples[start : start + _GENERATION_BATCH]
            given = {"input_ids": [self._given(example.prompt, example.prefill) for example in batch]}
            inputs = self._tokenizer.pad(given, padding_side="left", return_tensors="pt").to(self._device)
            width = inputs["input_ids"].shape[1]

            def are_done(rows: Any, *_: Any, batch: Sequence[Example] = batch, width: int = width, **__: Any) -> Any:
                done = [self._reply(example, row[width:])[1] for example, row in zip(batch, rows, strict=True)]
                return torch.tensor(done, device=self._device)

            with self._evaluating():
                rows = self._model.generate(
                    **inputs,
                    do_sample=False,
                    repetition_penalty=1.0,
                    max_new_tokens=max(example.max_reply_tokens for example in batch),
                    stopping_criteria=[are_done],
                    pad_token_id=self._tokenizer.pad_token_id,
                )
            yield from (self._reply(example, row[width:])[0] for example, row in zip(batch, rows, strict=True))

    def _reply(self, example: Example, tokens: Any) -> tuple[str, bool]:
        """The reply so far, and whether it is complete."""
        text = whole = self._tokenizer.decode(tokens[: example.max_reply_tokens], skip_special_tokens=True)
        for stop in example.stop:
            text = text.partition(stop)[0]
        return example.prefill + text, text != whole or len(tokens) >= example.max_reply_tokens

    def _nll(self, turn: Tokens) -> Any:
        """Of the wanted tokens only. No logits are computed for the others."""
        inputs = torch.tensor([turn.given + turn.wanted[:-1]], device=self._device)
        logits = self._model(input_ids=inputs, logits_to_keep=len(turn.wanted), use_cache=False).logits
        wanted = torch.tensor(turn.wanted, device=self._device)
        return torch.nn.functional.cross_entropy(logits[0, -len(wanted) :].float(), wanted, reduction="sum")

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        self._model.eval()
        with torch.no_grad():
            yield

    def _given(self, prompt: Sequence[Message], start: str) -> list[int]:
        return self._encode(self._render(prompt, add_generation_prompt=True) + start)

    def _render(self, messages: Sequence[Message], **options: bool) -> str:
        chat = [message.model_dump() for message in messages]
        try:
            return str(self._tokenizer.apply_chat_template(chat, tokenize=False, enable_thinking=False, **options))
        except TemplateError as error:
            raise AnthillError(f"The chat template of {self._training.base} refuses a turn: {error}") from None

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

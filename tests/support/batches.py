"""The real model's answers, many at a time. It needs PyTorch, so `.venv-live`'s Python runs it.

It reads the arguments of `answers` as one JSON object, and prints the answers as a JSON list.
"""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

BATCH = 35


def answers(model, questions, max_tokens, temperature, seed=0):
    """Each question is the only message of its conversation."""
    # The order of a sum can decide a near tie between tokens, so it must not depend on the number of cores.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
    for start in range(0, len(questions), BATCH):
        chats = [[{"role": "user", "content": question}] for question in questions[start : start + BATCH]]
        prompts = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
        )
        tokens = network.generate(**prompts, max_new_tokens=max_tokens, **sampling)
        yield from tokenizer.batch_decode(
            tokens[:, prompts["input_ids"].shape[1] :], skip_special_tokens=True
        )


if __name__ == "__main__":
    json.dump(list(answers(**json.load(sys.stdin))), sys.stdout)

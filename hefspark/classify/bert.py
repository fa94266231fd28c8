"""A fine-tuned transformer: the mean of its token vectors, and one linear layer."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hefspark.classify.examples import even_weights
from hefspark.classify.scorers import Arrays
from hefspark.model.encoder import loading
from hefspark.settings import Settings
from hefspark.spark.progress import step

_FILE = "file_"
_MAX_TOKENS, _BATCH, _BATCHES_SORTED_TOGETHER = 128, 32, 20
_HEAD_RATE, _WARM_UP_SHARE = 2e-3, 0.1


def require_pretrained(name: str) -> None:
    """Refuse a wrong name before the other methods have used up their time."""
    with loading(name):
        from transformers import AutoConfig

        AutoConfig.from_pretrained(name)


def fine_tune(
    texts: Sequence[str], targets: np.ndarray, multi_label: bool, settings: Settings
) -> Arrays:
    """The files of the tuned model, whole, and its last layer. Uses a GPU where there is one."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    options = settings.classify
    torch.manual_seed(settings.seed)
    tokenizer, model = _open(options.pretrained)
    head = torch.nn.Linear(model.config.hidden_size, targets.shape[1], device=model.device)
    # Most of a multilingual model is its word table, and the labelled posts use few of its rows.
    model.get_input_embeddings().requires_grad_(False)
    tuned = [p for p in model.parameters() if p.requires_grad]
    groups: Any = [{"params": tuned}, {"params": list(head.parameters()), "lr": _HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, lr=options.learning_rate, fused=True)
    tokens, random = _tokens(tokenizer, texts), np.random.default_rng(settings.seed)
    batches = [rows for _ in range(options.epochs) for rows in _shuffled(tokens, random)]
    warm_up = int(_WARM_UP_SHARE * len(batches))
    schedule = get_linear_schedule_with_warmup(optimizer, warm_up, len(batches))
    weighted = targets * even_weights(targets, multi_label)[:, None]
    wanted = torch.tensor(weighted, dtype=torch.float32, device=model.device)
    loss = torch.nn.BCEWithLogitsLoss() if multi_label else torch.nn.CrossEntropyLoss()
    model.train()
    with step("Fine-tuning BERT") as report:
        for done, rows in enumerate(batches):
            with torch.autocast(model.device.type, torch.bfloat16, _has_bfloat16(model.device)):
                vectors = _pooled(tokenizer, model, tokens, rows)
            loss(head(vectors.float()), wanted[rows]).backward()
            torch.nn.utils.clip_grad_norm_(tuned, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            report(done + 1, len(batches))
    with tempfile.TemporaryDirectory(prefix="hefspark-") as folder:
        model.half().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        files = {_FILE + file.name: np.fromfile(file, "u1") for file in Path(folder).iterdir()}
    weights, bias = (values.detach().cpu().numpy() for values in (head.weight.T, head.bias))
    return {**files, "weights_0": weights, "bias_0": bias}


def open_bert(arrays: Arrays) -> Callable[[Sequence[str]], np.ndarray]:
    """Cleaned texts to (posts, labels) scores. It needs no model hub."""
    with tempfile.TemporaryDirectory(prefix="hefspark-") as folder:
        for name in (name for name in arrays if name.startswith(_FILE)):
            arrays[name].tofile(Path(folder, Path(name.removeprefix(_FILE)).name))
        tokenizer, model = _open(folder)
    import torch

    @torch.inference_mode()
    def score(texts: Sequence[str]) -> np.ndarray:
        tokens = _tokens(tokenizer, texts)
        vectors = np.zeros((len(tokens), model.config.hidden_size), np.float32)
        for rows in _by_length(tokens, np.arange(len(tokens))):
            vectors[rows] = _pooled(tokenizer, model, tokens, rows).cpu().numpy()
        return vectors @ arrays["weights_0"] + arrays["bias_0"]

    return score


def _open(name: str) -> tuple[Any, Any]:
    with loading(name):
        import torch
        from transformers import AutoModel, AutoTokenizer

        model = AutoModel.from_pretrained(name, use_safetensors=True).float()
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return AutoTokenizer.from_pretrained(name), model.to(device).eval()


def _has_bfloat16(device: Any) -> bool:
    """In hardware, where it makes training about three times as fast. Emulated, it is slower."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)  # older torch lacks it
    return bool(capabilities().get("avx512_bf16"))


def _tokens(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    spaced = [" ".join(text.split()) for text in texts]
    return tokenizer(spaced, truncation=True, max_length=_MAX_TOKENS)["input_ids"]


def _by_length(tokens: list[list[int]], rows: np.ndarray) -> list[np.ndarray]:
    """Batches of similar length, which spend little time on padding."""
    ordered = rows[np.argsort([len(tokens[row]) for row in rows], kind="stable")]
    return [ordered[at : at + _BATCH] for at in range(0, len(rows), _BATCH)]


def _shuffled(tokens: list[list[int]], random: np.random.Generator) -> list[np.ndarray]:
    order, size = random.permutation(len(tokens)), _BATCH * _BATCHES_SORTED_TOGETHER
    pools = (order[at : at + size] for at in range(0, len(order), size))
    batches = [rows for pool in pools for rows in _by_length(tokens, pool)]
    return [batches[at] for at in random.permutation(len(batches))]


def _pooled(tokenizer: Any, model: Any, tokens: list[list[int]], rows: np.ndarray) -> Any:
    batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
    mask = batch.to(model.device)["attention_mask"][:, :, None]
    return (model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)

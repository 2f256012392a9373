"""Compares sentences under an ONNX sentence embedding model. Slow to import, and it blocks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

LONGEST_TEXT = 600
MOST_TOKENS = 128
# Vocabularies for one language have about 30,000 entries, and those for many have over 100,000.
MULTILINGUAL_VOCABULARY = 80_000
FAMILIAR_SHARE = 0.66


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Its idle threads would spin, on cores that a local language model needs.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._multilingual = self._tokenizer.get_vocab_size() > MULTILINGUAL_VOCABULARY
        self._remembered = lru_cache(maxsize=8192)(self._embed)
        self._embed("A model that does not fit its tokenizer fails here, and not in a turn.")

    def compare(self, said: Sequence[str], known: Sequence[str]) -> list[list[float]] | None:
        """A row of cosines for each of `said`, or None if that is in a language that the model lacks.

        Only `known` is remembered, so that no user's words outlive their turn.
        """
        if not self._understands(said[0]):
            return None
        rows, columns = np.array([*map(self._embed, said)]), np.array([*map(self._remembered, known)])
        cosines: list[list[float]] = (rows @ columns.T).tolist()
        return cosines

    def _understands(self, text: str) -> bool:
        """A vocabulary holds the words of its own language whole, and cuts others into pieces."""
        words = re.findall(r"[^\W\d_]+", text[:LONGEST_TEXT].lower())
        whole = sum(self._tokenizer.token_to_id(word) is not None for word in words)
        return self._multilingual or whole >= FAMILIAR_SHARE * len(words)

    def _embed(self, text: str) -> NDArray[np.float32]:
        ids = np.array(
            [self._tokenizer.encode(text[:LONGEST_TEXT], padding=None).ids[:MOST_TOKENS]], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        vector: NDArray[np.float32] = tokens.mean(axis=0)
        return vector / np.linalg.norm(vector)

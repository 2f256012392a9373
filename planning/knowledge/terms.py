"""Reduces English and German text to the stems that carry its meaning."""

from functools import lru_cache

import snowballstemmer

from planning.checklists.spelling import vocabulary, words

_COMMON = vocabulary(
    """a an the and or but if of to in on at by for from with as is are was were be been am do does did
    have has had i you we it they he she me my your our its their
    this that these those there what which who how when
    where why can could will would should may must not no so any about please much many tell need
    der die das den dem des ein eine einen einem einer und oder aber wenn von vom zu zum zur im an auf bei für
    mit aus als ist sind war bin hat habe haben ich du sie wir es ihr ihre mein meine mir mich man was wie wer
    wo wann warum welche kann können muss wird werden nicht auch noch bitte gibt viel"""
)


def terms(text: str) -> list[tuple[str, str]]:
    """Each word's English and German stem, since nobody says which language a document is in."""
    return [_stems(word[:40]) for word in words(text) if word not in _COMMON]


@lru_cache(maxsize=50_000)
def _stems(word: str) -> tuple[str, str]:
    # A stemmer keeps state, so threads cannot share one.
    english, german = snowballstemmer.stemmer("english"), snowballstemmer.stemmer("german")
    return english.stemWord(word), german.stemWord(word)

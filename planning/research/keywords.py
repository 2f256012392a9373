"""Reduces a request in prose to the few words that name its subject."""

import re

MAX_KEYWORDS = 5
NOT_A_SUBJECT = re.compile(
    r"""about|after|again|against|all|also|and|any|are|based|been|before|best|between|both|but|can|could
    |does|each|few|for|from|give|had|has|have|help|here|how|into|its|just|let|like|many|more|most|much|need
    |new|not|now|off|one|only|other|our|out|over|per|please|quick|should|simple|some|tell|than|thanks|that
    |the|their|them|then|there|these|they|this|those|two|use|used|using|very|want|was|were|what|when|where
    |whether|which|who|why|will|with|would|you|your
    |analy[sz]e|analysis|build|calculate|check|compare|compute|create|download|draw|explore|fetch|find|fit|get
    |load|look|make|predict|read|run|search|see|show|summari[sz]e|train|try|visuali[sz]e|write
    |arxiv|data|hugging|huggingface|public|relevant|recent
    |(?:cell|chart|column|dataset|file|model|notebook|paper|plan|plot|project|result|row|set|step)s?""",
    re.VERBOSE,
)
# Addresses and file names say nothing to a public index, and are the likeliest words to be private.
PRIVATE = re.compile(r"@|://|\.(?:csv|tsv|xlsx?|jsonl?|txt|parquet|ipynb)\b")


def keywords(request: str) -> list[str]:
    tokens = request[:2000].lower().replace("hugging face", "").split()
    prose = " ".join(token for token in tokens if not PRIVATE.search(token))
    words = re.findall(r"\b[^\W\d_][^\W_]{2,29}\b(?!['\u2019]t)", prose)
    return [word for word in dict.fromkeys(words) if not NOT_A_SUBJECT.fullmatch(word)][:MAX_KEYWORDS]

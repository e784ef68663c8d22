"""What is understood in each language.

A language has a module of patterns and three TOML files of examples: clauses in `CODE.toml`, and whole turns in
`CODE.withdrawal.toml` and `CODE.pickup.toml`. The classifiers are fitted to them at start. The file of clauses has:

- `[clauses]`: examples of each kind, with `;` or a new line between them. `(a|b|)` gives alternatives, `_` is any
  word, and `0` is any number. Its `reason` is how callers begin to say why they are calling.
- `[spellings]`: contractions and fillers, under what they are replaced with. Examples use the replacement.
- `[groups]`: words that count as one word, such as "great" and "perfect" under `good`.
- `acknowledging`: words that open a turn without answering anything.
- `asking`, `instructing`: words that begin a question, and words that keep a change in a question's form from
  being one.
- `yes`, `no`, `agreeing`: the plain words for yes and no, and the words of which an assent needs one unless it is
  an example itself.
- `negating`, `limiting`: words that may stand in or beside a yes only as they do in an example, such as "no" in
  "no problem".
- `addressing`: words that are bound to their examples within a question, so that "can you move it" stays a change.
- `reserving`: words such as "but", with which a question keeps a yes from being consent or approval.
- `rhetorical`: the one question that is a yes, "why not?"
"""

from voice_agent.models.intent.languages.english import ENGLISH
from voice_agent.models.intent.languages.german import GERMAN

PATTERNS = {"en": ENGLISH, "de": GERMAN}

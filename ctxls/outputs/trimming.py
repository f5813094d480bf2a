"""Tool output to what an agent should see of it."""

from dataclasses import dataclass

from ctxls.config import Settings
from ctxls.outputs.failures import failure_lines
from ctxls.outputs.lines import decoded
from ctxls.outputs.store import OutputStore
from ctxls.privacy import secret_named_in


@dataclass(frozen=True)
class Trimmed:
    text: str
    ref: str | None  # None if nothing was stored, and so nothing cut
    kind: str


def trim(
    output: str | bytes,
    store: OutputStore,
    settings: Settings,
    *,
    command: str = "",
    exit_status: int | None = None,
    most_characters: int | None = None,
) -> Trimmed:
    text = output if isinstance(output, str) else decoded(output)
    most = most_characters or settings.result_characters
    if secret_named_in(command):
        return Trimmed(text, None, "secret")
    ref = store.put(output) if len(text) > min(most, settings.store_characters) else None
    if ref is None or len(text) <= most:
        return Trimmed(text, ref, "text")
    footer = f"\n[Trimmed. All of it: ctxls ref {ref}]"
    failures = "\n".join(failure_lines(text, 20))[: most // 2]
    half = max(1, (most - len(footer) - len(failures) - 6) // 2)
    return Trimmed(f"{text[:half]}\n…\n{failures}\n…\n{text[-half:]}{footer}", ref, "text")

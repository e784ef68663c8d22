"""Puts what goes wrong with a session's models in its journal."""

from knowledge.journal.entries import Failure, Noticed
from knowledge.journal.recorder import Recorder
from voice_agent.models.errors import ModelError
from voice_agent.models.failover import Notice


class ModelLog:
    def __init__(self, recorder: Recorder, *, explained: bool = True) -> None:
        """A server's explanation may quote speech, which the recorder keeps only with consent."""
        self._recorder = recorder
        self._explained = explained
        self._recorded: set[str] = set()

    def failed(self, error: ModelError, *, recovered: bool = True) -> None:
        # A provider that is down fails the same way at every turn and every retry.
        if self._is_new(f"{error.stage} {error}") or not recovered:
            message = error.describe(explained=self._explained)
            self._recorder.record(Failure(stage=error.stage, message=message, recovered=recovered))

    def notify(self, notice: Notice) -> None:
        if self._is_new(notice.subject):
            self._recorder.record(Noticed(kind=notice.KIND, subject=notice.subject, text=notice.text))

    def _is_new(self, what: str) -> bool:
        new = what not in self._recorded
        self._recorded.add(what)
        return new

"""Checking a model's options before they are saved, or for `doctor`."""

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models import option_limits
from voice_agent.models.keys import LOCAL


def check_options(stage: Stage, choice: ModelChoice) -> None:
    """Their values, and for a local model, which is sent no request to try it, their names too."""
    option_limits.check(stage, choice)
    if choice.provider == LOCAL and choice.options:
        # Only now, since it takes seconds.
        from voice_agent.models.probe import check_local_options  # noqa: PLC0415

        check_local_options(stage.served_as, choice)

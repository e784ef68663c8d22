"""The report on turn-taking, on human speech."""

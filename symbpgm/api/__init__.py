"""What users hold: models, their answers, solutions and verdicts."""

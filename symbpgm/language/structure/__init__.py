"""What the questions about graphs share: their arguments, their results and their pictures."""

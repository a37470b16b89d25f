"""What is in a volume? Its plan, draws, labels and recorded verdicts, read and checked."""

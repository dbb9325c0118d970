"""What goes into a suite, and how a model's answers to one are judged."""

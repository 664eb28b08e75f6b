"""What is remembered of a person across conversations, and summaries of long ones."""

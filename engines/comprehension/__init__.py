"""The small models that rank sentences for a question, and mark the answer in one."""

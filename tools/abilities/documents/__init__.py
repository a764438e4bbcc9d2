"""The user's own documents: searched for answers, and read aloud step by step."""
